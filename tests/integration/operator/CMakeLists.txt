add_library(operator_fixture OBJECT EXCLUDE_FROM_ALL fixture.cpp)
target_link_libraries(operator_fixture PUBLIC test_cluster)

davit_add_test(operator_test LONG
  SOURCES admission_test.cpp entry_checks_test.cpp limits_test.cpp stale_caches_test.cpp movies_test.cpp
          plays_test.cpp restores_test.cpp
  LINK operator_fixture
  LABELS integration
  DEPENDS davit plugin_operator
)
