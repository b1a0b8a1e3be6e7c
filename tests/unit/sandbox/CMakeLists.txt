davit_add_test(sandbox_decisions_test
  SOURCES decisions_test.cpp extensions_test.cpp profiles_test.cpp safety_test.cpp
  LINK sandbox_extensions_claim test_basics
  LABELS unit
)
