find_package(OpenSSL 3 REQUIRED)
add_library(router_client STATIC EXCLUDE_FROM_ALL client.cpp)
target_link_libraries(router_client PUBLIC test_server)

# The tests share a control plane and the host of the sandbox plugin. Each starts a router of its own.
davit_add_test(router_test
  SOURCES fixture.cpp routing_test.cpp auth_test.cpp stale_cache_test.cpp idle_test.cpp limits_test.cpp
          policy_test.cpp
  LINK router_client sandbox_fixture OpenSSL::Crypto
  LABELS integration
  DEPENDS davit plugin_router plugin_sandbox
)
