set(CMAKE_UNITY_BUILD OFF)
# The decisions, which do no I/O and so can be tested alone.
add_library(pvcscaling_decisions OBJECT
  decision.cpp
  history.cpp
  injection.cpp
  policy.cpp
  readings.cpp
  resize_record.cpp
  sizing.cpp
  status.cpp
)
target_link_libraries(pvcscaling_decisions PUBLIC davit::core)
set_target_properties(pvcscaling_decisions PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

davit_add_plugin(pvcscaling
  SOURCES claim_scaler.cpp confirmation.cpp enrolment.cpp injector.cpp metrics.cpp plugin.cpp reconciler.cpp
          usage.cpp
  EMBED crds/pod-disk-inspector.yaml
        "${davit_SCHEMA_DIR}/condition.json" "${PROJECT_SOURCE_DIR}/sdk/schemas/pod-spec.json"
)
target_link_libraries(plugin_pvcscaling PRIVATE pvcscaling_decisions)
target_compile_definitions(plugin_pvcscaling PRIVATE PVCSCALING_VERSION="${PROJECT_VERSION}")

add_subdirectory(sidecar)
