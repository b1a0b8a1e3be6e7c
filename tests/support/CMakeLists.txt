find_package(OpenSSL 3 REQUIRED)
add_library(test_server STATIC EXCLUDE_FROM_ALL
  scripted_server.cpp
  wire.cpp
)
target_include_directories(test_server PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_server PUBLIC davit::core PRIVATE OpenSSL::SSL)
