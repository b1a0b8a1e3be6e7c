# Guards of the ABI. 1.0/ holds its headers as they were released, and never changes.
set(released "${CMAKE_CURRENT_SOURCE_DIR}/1.0")

# Each header compiles alone as C11 and as C++, and the layout holds for today's headers and the released.
set(include_dir "${PROJECT_SOURCE_DIR}/sdk/include")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${include_dir}" "${include_dir}/*.h")
set(probes layout.c)
foreach(header IN LISTS headers)
  foreach(language IN ITEMS c cpp)
    file(CONFIGURE OUTPUT "alone/${header}.${language}" CONTENT "#include <${header}>\n")
    list(APPEND probes "${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.${language}")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT layout.cpp CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/layout.c\"\n")
add_library(abi_probes OBJECT EXCLUDE_FROM_ALL ${probes} "${CMAKE_CURRENT_BINARY_DIR}/layout.cpp")
target_link_libraries(abi_probes PRIVATE davit::abi)
set_target_properties(abi_probes PROPERTIES UNITY_BUILD OFF)
add_library(abi_1_0_probes OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/layout.cpp")
target_include_directories(abi_1_0_probes PRIVATE "${released}")

# The examples, and the SDK under them, as they are compiled with the released headers.
add_library(sdk_1_0 OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/share/davit/sdk.cpp")
target_include_directories(sdk_1_0 PRIVATE "${released}" "${include_dir}" "${PROJECT_SOURCE_DIR}/sdk")
target_include_directories(sdk_1_0 SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
set(examples)
foreach(source IN ITEMS cstamp.c isolate.cpp owner.cpp stamp.cpp)
  cmake_path(GET source STEM name)
  add_library(${name}_1_0 MODULE EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/sdk/examples/${source}")
  target_include_directories(${name}_1_0 PRIVATE "${released}" "${include_dir}")
  if(source MATCHES cpp$)
    target_link_libraries(${name}_1_0 PRIVATE sdk_1_0)
  endif()
  target_link_options(${name}_1_0 PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/sdk/cmake/plugin.map" LINKER:-z,defs)
  set_target_properties(${name}_1_0 PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY 1.0)
  list(APPEND examples ${name}_1_0)
endforeach()

davit_add_test(abi_test
  SOURCES abi_test.cpp older_host_test.cpp
  LINK test_basics ${CMAKE_DL_LIBS}
  LABELS integration
  DEPENDS abi_probes abi_1_0_probes ${examples} davit davit_testing_client plugins plugin_stamp plugin_cstamp plugin_owner plugin_isolate
          plugin_newer plugin_receiver plugin_reflector plugin_webapp
)
