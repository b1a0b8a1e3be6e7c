davit_add_test(deploy_test SOURCES deploy_test.cpp LINK test_cluster LABELS e2e DEPENDS davit manager plugin_sandbox plugin_owner)
davit_add_test(outside_test SOURCES outside_test.cpp LINK test_cluster LABELS e2e DEPENDS davit plugin_sandbox)
davit_add_test(volumes_test SOURCES volumes_test.cpp LINK test_cluster LABELS e2e DEPENDS davit manager plugin_pvcscaling)
