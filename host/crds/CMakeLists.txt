davit_add_layer(crds
  USES client
  SOURCES
    crd_check.cpp
    crd_installer.cpp
    crd_precedence.cpp
    crd_requests.cpp
    crd_versions.cpp
    default_fit.cpp
    value_rules.cpp
)
