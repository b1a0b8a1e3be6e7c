find_package(CLI11 REQUIRED)

davit_add_layer(cli
  admin.cpp
  ask.cpp
  command_line.cpp
  completion.cpp
  describe.cpp
  file_watch.cpp
  host.cpp
  inspector.cpp
  leadership.cpp
  manifests.cpp
  new_project.cpp
  plugin_set.cpp
  reloader.cpp
  roster.cpp
  signals.cpp
  table.cpp
  webhooks.cpp
)
target_link_libraries(davit_cli PUBLIC davit_bridge PRIVATE CLI11::CLI11)

file(GLOB template_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sdk/template/files/*")
davit_embed(davit_cli completions/davit.bash completions/davit.fish completions/davit.zsh ${template_files})
