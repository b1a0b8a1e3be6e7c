davit_add_test(deploy_test SOURCES deploy_test.cpp LINK test_cluster LABELS e2e DEPENDS davit plugin_sandbox plugin_owner)
davit_add_test(outside_test SOURCES outside_test.cpp LINK test_cluster LABELS e2e DEPENDS davit plugin_sandbox)
