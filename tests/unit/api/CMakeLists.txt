davit_add_test(api_test
  SOURCES adaptive_limit_test.cpp client_test.cpp credentials_test.cpp discovery_test.cpp kubeconfig_test.cpp
    write_limiter_test.cpp
  LINK davit_api test_basics test_server
  LABELS unit threads
)
