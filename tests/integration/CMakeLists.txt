add_subdirectory(host)
add_subdirectory(sandbox)
add_subdirectory(scripts)
davit_add_test(api_client_test SOURCES api_client_test.cpp LINK test_cluster LABELS integration)
