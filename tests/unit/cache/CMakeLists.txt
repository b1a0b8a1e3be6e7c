davit_add_test(cache_test
  SOURCES list_decoder_test.cpp reflector_test.cpp scheduler_test.cpp store_test.cpp watch_test.cpp
  LINK davit_cache test_basics scripted_api
  LABELS unit threads
)
