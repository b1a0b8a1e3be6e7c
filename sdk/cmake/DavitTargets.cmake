# The SDK's targets in a plugin's own project. davit-config.cmake sets the directories.

add_library(davit::abi INTERFACE IMPORTED GLOBAL)
target_include_directories(davit::abi INTERFACE "${include_dir}")

add_executable(davit::davit IMPORTED GLOBAL)
set_target_properties(davit::davit PROPERTIES IMPORTED_LOCATION "${prefix}/bin/davit")

# A plugin in C needs nothing more, so what is missing below is reported only by whoever needs it.
get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h)
if(NOT CXX IN_LIST languages OR NOT RAPIDJSON_INCLUDE_DIR)
  return()
endif()

add_library(davit_sdk STATIC EXCLUDE_FROM_ALL "${prefix}/share/davit/sdk.cpp")
add_library(davit::sdk ALIAS davit_sdk)
target_link_libraries(davit_sdk PUBLIC davit::abi)
target_include_directories(davit_sdk SYSTEM PRIVATE "${sdk_dir}" "${RAPIDJSON_INCLUDE_DIR}")
target_compile_features(davit_sdk PUBLIC cxx_std_20)
set_target_properties(davit_sdk PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

find_package(GTest CONFIG QUIET GLOBAL)
if(NOT TARGET GTest::gmock_main)
  return()
endif()

add_library(davit_testing STATIC EXCLUDE_FROM_ALL "${prefix}/share/davit/testing.cpp")
add_library(davit::testing ALIAS davit_testing)
target_link_libraries(davit_testing PUBLIC davit::sdk GTest::gmock PRIVATE "${prefix}/lib/davit/libdavit-testing.so")
target_include_directories(davit_testing SYSTEM PRIVATE "${sdk_dir}")
target_compile_definitions(davit_testing PRIVATE "DAVIT_PREFIX=\"${prefix}\"" "DAVIT_SCRIPTS=\"${script_dir}\"")
target_compile_options(davit_testing PRIVATE -O0)

add_custom_target(davit_kubernetes COMMAND "${script_dir}/kubernetes-programs" USES_TERMINAL VERBATIM
                  COMMENT "Installing etcd and Kubernetes for tests, in the user's cache")
