davit_add_layer(net
  client.cpp
  dial.cpp
  download.cpp
  listener.cpp
  message.cpp
  pem.cpp
  proxy.cpp
  request_reader.cpp
  resolver.cpp
  response_reader.cpp
  server.cpp
  server_response.cpp
  socket.cpp
  tls.cpp
  tunnel.cpp
  url.cpp
  x509.cpp
)
target_link_libraries(davit_net PUBLIC davit_os PRIVATE davit_telemetry Boost::url OpenSSL::SSL)

# g++ warns that ThreadSanitizer cannot see Asio's fences. It does see the mutex that orders the same handlers.
if(DAVIT_SANITIZE MATCHES "thread" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(server.cpp PROPERTIES COMPILE_OPTIONS -Wno-tsan)
endif()
