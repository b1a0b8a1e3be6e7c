find_package(OpenSSL 3 REQUIRED)
davit_add_test(router_unit_test
  SOURCES activity_test.cpp labels_test.cpp recent_map_test.cpp review_cache_test.cpp route_test.cpp
          scoped_token_test.cpp settings_test.cpp step_test.cpp target_test.cpp
  LINK sandbox_router test_basics OpenSSL::Crypto
  LABELS unit
)
