# files/ is what `davit new` writes, with a value for each @placeholder@. These targets are never built: they
# give the linters the flags of its sources. The tests of the package build it as a user does.
set(name template)
set(crd "${CMAKE_CURRENT_BINARY_DIR}/crd.yaml")
configure_file(files/crd.yaml "${crd}" @ONLY)
davit_add_plugin(template_cpp SOURCES files/plugin.cpp CRDS "${crd}" SETTINGS files/settings.yaml)
davit_add_plugin(template_c SOURCES files/plugin.c files/json.c EMBED files/crd.yaml files/settings.yaml)
add_library(template_test OBJECT files/cluster_test.cpp files/plugin_test.cpp)
target_link_libraries(template_test PRIVATE davit::testing)
set_target_properties(plugin_template_cpp plugin_template_c template_test PROPERTIES EXCLUDE_FROM_ALL ON)
