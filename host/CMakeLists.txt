find_package(Threads REQUIRED)
set(Boost_USE_STATIC_LIBS ON)  # Only the parts in use are then mapped.
find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(prometheus-cpp REQUIRED COMPONENTS core)

# Makes the current folder the library davit_NAME, whose headers are included as "NAME/header.hpp".
# They are reached through a link that only this library's users have on their include path, so an
# include that goes against the layers does not compile.
function(davit_add_layer name)
  set(view "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${view}/${name}" SYMBOLIC)
  add_library(davit_${name} STATIC ${ARGN})
  target_include_directories(davit_${name} PUBLIC "${view}")
  target_link_libraries(davit_${name} PUBLIC davit::core)
endfunction()

# Each layer may use only those above it in this list.
add_subdirectory(os)
add_subdirectory(telemetry)
add_subdirectory(config)
add_subdirectory(net)
add_subdirectory(api)
add_subdirectory(cache)
add_subdirectory(runtime)
add_subdirectory(admission)
add_subdirectory(bridge)
add_subdirectory(cli)
add_subdirectory(testing)

add_executable(davit main.cpp)
target_link_libraries(davit PRIVATE davit_cli)
