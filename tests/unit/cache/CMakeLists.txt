davit_add_test(cache_test
  SOURCES list_decoder_test.cpp object_client_test.cpp object_test.cpp reflector_test.cpp scripted_api.cpp store_test.cpp
  LINK davit_cache test_basics test_server
  LABELS unit threads
)
