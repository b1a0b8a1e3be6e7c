davit_add_layer(certs
  USES registration
  SOURCES
    file_source.cpp
    keyring.cpp
    keyring_format.cpp
    secret_source.cpp
    steward.cpp
    steward_rights.cpp
)
