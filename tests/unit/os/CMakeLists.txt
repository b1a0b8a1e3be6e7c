davit_add_test(process_test SOURCES process_test.cpp LINK davit_os test_basics LABELS unit)
