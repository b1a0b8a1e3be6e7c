# Each directory may include only the directories that are listed before it.
davit_add_plugin_layer(api input.cpp movie.cpp names.cpp script.cpp)
davit_add_plugin_layer(state policy.cpp production.cpp)
davit_add_plugin_layer(object finalizers.cpp history.cpp object_reconciler.cpp runs.cpp)
davit_add_plugin_layer(play children.cpp play_reconciler.cpp progress.cpp)
davit_add_plugin_layer(movie guards.cpp movie_reconciler.cpp)

davit_add_plugin(operator
  SOURCES plugin.cpp validator.cpp
  EMBED crds/movie.yaml crds/play.yaml settings.yaml
        "${davit_SCHEMA_DIR}/condition.json"
        "${davit_SCHEMA_DIR}/persistent-volume-claim-spec.json"
)
target_link_libraries(plugin_operator PRIVATE ${plugin_layers})
target_compile_definitions(plugin_operator PRIVATE OPERATOR_VERSION="${PROJECT_VERSION}")
