set(CMAKE_UNITY_BUILD OFF)
# The decisions, which do no I/O and so can be tested alone.
add_library(operator_decisions OBJECT
  children.cpp
  input.cpp
  movie.cpp
  names.cpp
  production.cpp
  progress.cpp
  runs.cpp
  script.cpp
)
target_link_libraries(operator_decisions PUBLIC davit::core)
set_target_properties(operator_decisions PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

davit_add_plugin(operator
  SOURCES finalizers.cpp guards.cpp history.cpp movie_reconciler.cpp object_reconciler.cpp play_reconciler.cpp
          plugin.cpp policy.cpp validator.cpp
  EMBED crds/movie.yaml crds/play.yaml settings.yaml
        "${davit_SCHEMA_DIR}/condition.json"
        "${davit_SCHEMA_DIR}/persistent-volume-claim-spec.json"
)
target_link_libraries(plugin_operator PRIVATE operator_decisions)
target_compile_definitions(plugin_operator PRIVATE OPERATOR_VERSION="${PROJECT_VERSION}")
