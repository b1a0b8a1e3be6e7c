find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

# These are the pure functions. They need no host, so unit tests link them directly.
add_library(sidecar_decisions OBJECT
  atomix/children.cpp
  atomix/drivers.cpp
  atomix/injection.cpp
  atomix/messages.cpp
  atomix/steps.cpp
  atomix/store.cpp
  environment.cpp
  placement.cpp
  templates.cpp
)
target_include_directories(sidecar_decisions SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
target_link_libraries(sidecar_decisions PUBLIC davit::core grpc_client)
set_target_properties(sidecar_decisions PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

davit_add_plugin(sidecar
  SOURCES atomix/agent_reconciler.cpp atomix/atomix.cpp atomix/caches.cpp atomix/injectors.cpp
          atomix/pod_reconciler.cpp atomix/primitive_reconciler.cpp atomix/proxy_reconciler.cpp
          atomix/rpc_client.cpp atomix/store_reconciler.cpp plugin.cpp policy_reader.cpp webhook.cpp
  EMBED settings.yaml crds/agent.yaml crds/primitive.yaml crds/proxy.yaml crds/reference.yaml
        crds/storage-plugin.yaml crds/storage-profile.yaml crds/store.yaml
)
target_link_libraries(plugin_sidecar PRIVATE sidecar_decisions)
target_compile_definitions(plugin_sidecar PRIVATE SIDECAR_VERSION="${PROJECT_VERSION}")
