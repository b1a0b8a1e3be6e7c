set(CMAKE_UNITY_BUILD OFF)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
# The shared library would bring in ICU and libxml2, for formats that no image has.
find_library(STATIC_LIBARCHIVE libarchive.a REQUIRED)

# The decisions, which do no I/O and so can be tested alone.
add_library(nodeagent_decisions OBJECT
  address.cpp
  config.cpp
  containerd.cpp
  digest.cpp
  hosts.cpp
  journal.cpp
  manifest.cpp
  plan.cpp
)
target_link_libraries(nodeagent_decisions PUBLIC davit::core OpenSSL::Crypto PkgConfig::TOML)
set_target_properties(nodeagent_decisions PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

davit_add_plugin(nodeagent
  SOURCES apply.cpp command.cpp layers.cpp pass.cpp plugin.cpp probes.cpp reconciler.cpp repository.cpp rollback.cpp
          root.cpp state.cpp survey.cpp systemd.cpp
  EMBED settings.yaml
)
target_link_libraries(plugin_nodeagent
  PRIVATE nodeagent_decisions PkgConfig::SYSTEMD "${STATIC_LIBARCHIVE}" PkgConfig::ZSTD ZLIB::ZLIB)
target_compile_definitions(plugin_nodeagent PRIVATE NODEAGENT_VERSION="${PROJECT_VERSION}")
