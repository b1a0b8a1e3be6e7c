# The host looks for plugins here, relative to its own directory.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/davit/plugins")

add_subdirectory(grpc)
add_subdirectory(sandbox)
add_subdirectory(pvcscaling)
add_subdirectory(sidecar)
add_subdirectory(nodeagent)
add_subdirectory(operator)

add_custom_target(plugins)
add_dependencies(plugins
  manager plugin_sandbox plugin_router plugin_pvcscaling plugin_sidecar plugin_nodeagent plugin_operator
)
