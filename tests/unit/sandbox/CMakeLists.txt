davit_add_test(sandbox_unit_test
  SOURCES backoff_test.cpp claim_rules_test.cpp claimed_sandbox_test.cpp conversion_test.cpp
          fingerprint_test.cpp names_test.cpp pod_test.cpp pool_plan_test.cpp profiles_test.cpp
          restore_test.cpp service_test.cpp status_test.cpp
  LINK sandbox_extensions_claim test_basics
  LABELS unit
)
