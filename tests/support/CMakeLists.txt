find_package(OpenSSL 3 REQUIRED)
add_library(test_server STATIC EXCLUDE_FROM_ALL
  certificates.cpp
  http2_peer.cpp
  scripted_server.cpp
  tcp_connection.cpp
)
target_include_directories(test_server PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_server PUBLIC davit::core PRIVATE OpenSSL::SSL)

# The SDK's testing library, paths in this tree and seeded values, for any test.
add_library(test_basics STATIC EXCLUDE_FROM_ALL paths.cpp random.cpp shell.cpp)
target_include_directories(test_basics PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_basics PUBLIC davit_config davit::testing)
# Only this file gets the paths, so that checkouts share ccache's results for the other files.
set_source_files_properties(paths.cpp PROPERTIES
  COMPILE_DEFINITIONS "DAVIT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";DAVIT_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

# A control plane with a node, one behind a faulty proxy, and a slow webhook and a user of `davit plan` for
# either. It also reads the commands of a guide.
add_library(test_cluster STATIC EXCLUDE_FROM_ALL node.cpp faulty_http_proxy.cpp guide.cpp plan_user.cpp slow_webhook.cpp)
target_link_libraries(test_cluster PUBLIC test_basics test_server davit_api)

# A scripted API server, with a client and caches that use it.
add_library(scripted_api STATIC EXCLUDE_FROM_ALL scripted_api.cpp)
target_link_libraries(scripted_api PUBLIC test_basics test_server davit_cache)
