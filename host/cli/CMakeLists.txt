davit_add_layer(cli
  USES gen plan
  SOURCES
    admin_client.cpp
    check.cpp
    command_line.cpp
    completion.cpp
    describe.cpp
    manifests.cpp
    new_project.cpp
    status_check.cpp
    status_text.cpp
    table.cpp
    why_text.cpp
)
find_package(CLI11 REQUIRED)
target_link_libraries(davit_cli PRIVATE CLI11::CLI11)

file(GLOB template_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sdk/template/files/*")
davit_embed(davit_cli completions/davit.bash completions/davit.fish completions/davit.zsh ${template_files})
