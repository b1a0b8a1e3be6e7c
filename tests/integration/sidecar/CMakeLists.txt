add_library(sidecar_fixture OBJECT EXCLUDE_FROM_ALL fixture.cpp)
target_link_libraries(sidecar_fixture PUBLIC test_cluster davit_net)

davit_add_test(injection_test SOURCES injection_test.cpp LINK sidecar_fixture LABELS integration DEPENDS davit plugin_sidecar)

# pkg-config is not used here, because it takes many seconds to resolve gRPC's dependencies.
find_library(GRPC_LIBRARY grpc++)
find_library(ABSL_LIBRARY absl_synchronization)
find_library(PROTOBUF_LIBRARY protobuf)
if(NOT (GRPC_LIBRARY AND ABSL_LIBRARY AND PROTOBUF_LIBRARY))
  davit_add_missing_test(atomix_test "gRPC is not installed: run scripts/install-packages test")
  return()
endif()

# The fake broker and driver use the real gRPC and protobuf libraries, so that the plugin's encoding is not
# checked against itself.
add_library(fake_atomix STATIC EXCLUDE_FROM_ALL fake_atomix.cpp)
target_link_libraries(fake_atomix PUBLIC davit::core PRIVATE ${GRPC_LIBRARY} ${ABSL_LIBRARY} ${PROTOBUF_LIBRARY})
davit_embed(fake_atomix atomix.proto)
add_executable(fake-atomix EXCLUDE_FROM_ALL fake_atomix_main.cpp)
target_link_libraries(fake-atomix PRIVATE fake_atomix)

davit_add_test(atomix_test
  SOURCES cleanup_test.cpp plan_test.cpp pods_test.cpp stores_test.cpp
  LINK sidecar_fixture fake_atomix
  LABELS integration
  DEPENDS davit plugin_sidecar
)
