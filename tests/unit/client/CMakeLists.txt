davit_add_test(client_test
  SOURCES object_client_test.cpp
  LINK davit_client test_basics scripted_api
  LABELS unit threads
)
