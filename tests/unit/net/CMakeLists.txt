davit_add_test(net_test
  SOURCES address_test.cpp async_stream_test.cpp client_test.cpp server_test.cpp tls_test.cpp
  LINK davit_net test_basics test_server
  LABELS unit threads
)
