davit_add_test(sandbox_unit_test
  SOURCES backoff_test.cpp claim_rules_test.cpp claimed_sandbox_test.cpp conversion_test.cpp
          fingerprint_test.cpp idle_policy_test.cpp inherited_annotations_test.cpp names_test.cpp
          pod_failure_test.cpp pod_test.cpp pool_plan_test.cpp profiles_test.cpp refill_lull_test.cpp
          replacement_test.cpp restore_test.cpp rolling_update_test.cpp service_test.cpp status_test.cpp
          status_writer_test.cpp
  LINK sandbox_extensions_claim test_basics
  LABELS unit
)

# This is a program of its own, so that ThreadSanitizer's build need not compile the other tests. A
# davit::Object calls into the host, so the test links the host's side of the ABI and binds the SDK to it.
davit_add_test(sandbox_pool_cache_test
  SOURCES pool_cache_test.cpp
  LINK sandbox_extensions_warmpool davit_bridge
  LABELS unit threads
)
target_include_directories(sandbox_pool_cache_test PRIVATE "${PROJECT_SOURCE_DIR}/sdk/src")
