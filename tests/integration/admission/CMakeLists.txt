davit_add_test(certificates_test
  SOURCES cert_rotator_test.cpp registration_test.cpp replica.cpp
  LINK test_cluster davit_certs
  LABELS integration
)
