if(NOT TARGET atomix_stand_in)
  davit_add_missing_test(chaos_test "gRPC is not installed: run scripts/install-packages test")
  return()
endif()

davit_add_test(chaos_test
  SOURCES cable.cpp chaos_test.cpp world.cpp
  LINK nodeagent_fixture pvcscaling_fixture atomix_stand_in
  LABELS chaos
  DEPENDS davit plugins
)
