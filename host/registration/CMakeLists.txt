davit_add_layer(registration
  USES client webhook
  SOURCES
    bundle.cpp
    claim.cpp
    signpost.cpp
    signpost_kinds.cpp
)
