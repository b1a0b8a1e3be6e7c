# The host's API client and YAML reader, a proxy made of them, and plugins with no cluster, for the SDK's testing library.
add_library(davit_testing_client SHARED client.cpp offline.cpp offline_client.cpp offline_cluster.cpp proxy.cpp timed_rounds.cpp)
target_include_directories(davit_testing_client PRIVATE "${PROJECT_SOURCE_DIR}/sdk/testing")
target_link_libraries(davit_testing_client PRIVATE davit_plan davit_core_internals)
target_link_options(davit_testing_client PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(davit_testing_client PROPERTIES
  OUTPUT_NAME davit-testing LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/davit")
