if(NOT TARGET fake_atomix)
  davit_add_missing_test(chaos_test "gRPC is not installed: run scripts/install-packages test")
  return()
endif()

davit_add_test(chaos_test LONG
  SOURCES chaos_test.cpp faulty_tcp_proxy.cpp workload.cpp
  LINK nodeagent_fixture pvcscaling_fixture fake_atomix
  LABELS chaos
  DEPENDS davit plugins
)
