davit_add_layer(certs
  USES registration
  SOURCES
    cert_rotator.cpp
    cert_set.cpp
    cert_set_format.cpp
    file_source.cpp
    rotator_rbac.cpp
    secret_source.cpp
)
