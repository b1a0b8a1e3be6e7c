add_library(pvcscaling_fixture OBJECT EXCLUDE_FROM_ALL fake_sidecar.cpp fixture.cpp)
target_link_libraries(pvcscaling_fixture PUBLIC test_cluster)

davit_add_test(pvcscaling_test
  SOURCES injection_test.cpp limits_test.cpp plan_test.cpp polls_test.cpp restore_test.cpp scaling_test.cpp sidecar_test.cpp
          sources_test.cpp stale_cache_test.cpp tenants_test.cpp
  LINK pvcscaling_fixture davit_net
  LABELS integration
  DEPENDS davit plugin_pvcscaling manager
)
