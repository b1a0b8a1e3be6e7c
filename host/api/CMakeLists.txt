davit_add_layer(api
  USES config net
  SOURCES
    adaptive_limit.cpp
    client.cpp
    credentials.cpp
    discovery.cpp
    exec_plugin.cpp
    identity.cpp
    kubeconfig.cpp
    kubeconfig_file.cpp
    request.cpp
    response.cpp
    write_limiter.cpp
    write_metrics.cpp
)
target_compile_definitions(davit_api
  PRIVATE DAVIT_VERSION="${PROJECT_VERSION}" DAVIT_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
