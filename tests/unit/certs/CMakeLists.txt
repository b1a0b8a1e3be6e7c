davit_add_test(certs_test
  SOURCES cert_set_test.cpp rbac_test.cpp
  LINK davit_certs test_basics
  LABELS unit
)
