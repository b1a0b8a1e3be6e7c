find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
# libarchive is linked statically, because its shared library would pull in ICU and libxml2 for formats that
# images do not use.
find_library(STATIC_LIBARCHIVE libarchive.a REQUIRED)

# Each directory may include only the directories that are listed before it.
davit_add_plugin_layer(base bearer_challenge.cpp command.cpp digest.cpp document.cpp version.cpp)
target_link_libraries(nodeagent_base PUBLIC OpenSSL::Crypto PkgConfig::TOML)
davit_add_plugin_layer(config
  agent_config.cpp config.cpp containerd.cpp containerd_file.cpp hosts.cpp image_ref.cpp in_place_spec.cpp
  toml_edit.cpp
)
davit_add_plugin_layer(plan journal.cpp plan.cpp rollback_plan.cpp unit_jobs.cpp)
davit_add_plugin_layer(node
  cri.cpp kubelet.cpp observe.cpp observe_containerd.cpp root_fs.cpp saved_files.cpp secrets.cpp settings.cpp
  state_directory.cpp systemd.cpp systemd_bus.cpp
)
target_link_libraries(nodeagent_node PRIVATE grpc_client PkgConfig::SYSTEMD)
davit_add_plugin_layer(image extract.cpp layer_file.cpp manifest.cpp probes.cpp repository.cpp)
target_link_libraries(nodeagent_image PRIVATE "${STATIC_LIBARCHIVE}" PkgConfig::ZSTD ZLIB::ZLIB)
davit_add_plugin_layer(apply apply.cpp config_toml.cpp jobs.cpp originals.cpp rollback.cpp sync.cpp unit_links.cpp units.cpp)
davit_add_plugin_layer(agent agent.cpp config_secret.cpp job.cpp node_finder.cpp revision.cpp update_delay.cpp)

# These directories hold the jobs of the setting `jobs`.
davit_add_plugin_layer(upkeep health.cpp heartbeat.cpp host_name.cpp node_status.cpp restart.cpp units.cpp upkeep.cpp)

davit_add_plugin_layer(credentials
  authentication.cpp certificate.cpp credentials.cpp files.cpp kubeconfig.cpp kubelet_bootstrap.cpp renewal.cpp
  tokens.cpp x509.cpp
)

davit_add_plugin_layer(rollout labels.cpp rollout.cpp secret_name.cpp serial.cpp static_pods.cpp)
davit_add_plugin_layer(in_place changes.cpp in_place.cpp journal.cpp os_update.cpp progress.cpp rotation.cpp)

davit_add_plugin(nodeagent SOURCES plugin.cpp reconciler.cpp EMBED settings.yaml)
target_link_libraries(plugin_nodeagent PRIVATE ${plugin_layers})
target_compile_definitions(plugin_nodeagent PRIVATE NODEAGENT_VERSION="${PROJECT_VERSION}")
