find_package(OpenSSL 3 REQUIRED)
add_library(test_server STATIC EXCLUDE_FROM_ALL
  certificates.cpp
  scripted_server.cpp
  wire.cpp
)
target_include_directories(test_server PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_server PUBLIC davit::core PRIVATE OpenSSL::SSL)

# Assertions, scratch folders and child processes, for any test.
add_library(test_basics STATIC EXCLUDE_FROM_ALL
  checks.cpp
  paths.cpp
  process.cpp
  random.cpp
  scratch.cpp
)
target_include_directories(test_basics PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_basics PUBLIC davit_config GTest::gmock)
# On this one file alone, so that checkouts share the compiler's cache for the rest.
set_source_files_properties(paths.cpp PROPERTIES
  COMPILE_DEFINITIONS "DAVIT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";DAVIT_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

# A real control plane, with or without a node, and the real host on it.
add_library(test_cluster STATIC EXCLUDE_FROM_ALL
  control_plane.cpp
  host.cpp
  node.cpp
  relay.cpp
)
target_link_libraries(test_cluster PUBLIC test_basics test_server davit_api)
