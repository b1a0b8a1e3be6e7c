davit_add_layer(registration
  USES client webhook
  SOURCES
    added_exclusions.cpp
    ca_bundle.cpp
    ca_bundle_target.cpp
    ca_bundle_target_kinds.cpp
    replaced_conversion.cpp
    writer_mark.cpp
)
