# Each directory may include only the directories above it.
davit_add_plugin_layer(api policy.cpp pvc.cpp size.cpp)
davit_add_plugin_layer(webhook injection.cpp injector.cpp)
davit_add_plugin_layer(usage enrolment.cpp readings.cpp usage.cpp)
davit_add_plugin_layer(resize
  claim_scaler.cpp confirmation.cpp decision.cpp history.cpp resize_record.cpp sizing.cpp status.cpp
)

davit_add_plugin(pvcscaling
  SOURCES metrics.cpp plugin.cpp reconciler.cpp
  EMBED crds/pod-disk-inspector.yaml
        "${davit_SCHEMA_DIR}/condition.json" "${PROJECT_SOURCE_DIR}/sdk/schemas/pod-spec.json"
)
target_link_libraries(plugin_pvcscaling PRIVATE ${plugin_layers})
target_compile_definitions(plugin_pvcscaling PRIVATE PVCSCALING_VERSION="${PROJECT_VERSION}")

add_subdirectory(sidecar)
