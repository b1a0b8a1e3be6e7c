set(CMAKE_UNITY_BUILD OFF)
# The decisions, which do no I/O and so can be tested alone.
add_library(sandbox_decisions OBJECT
  backoff.cpp
  conversion.cpp
  extensions/blueprint.cpp
  extensions/claim_rules.cpp
  extensions/claim_status.cpp
  extensions/claimed_sandbox.cpp
  extensions/conversion.cpp
  extensions/network_policy.cpp
  extensions/pool_plan.cpp
  names.cpp
  pod.cpp
  profiles.cpp
  restore.cpp
  service.cpp
  status.cpp
)
find_package(OpenSSL 3 REQUIRED)
target_link_libraries(sandbox_decisions PUBLIC davit::core OpenSSL::Crypto)
set_target_properties(sandbox_decisions PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

davit_add_plugin(sandbox
  SOURCES children.cpp crds.cpp metrics.cpp plugin.cpp reconciler.cpp tracing.cpp
          extensions/binder.cpp extensions/claim_metrics.cpp extensions/claim_reconciler.cpp extensions/extensions.cpp
          extensions/isolation.cpp extensions/pool_reconciler.cpp extensions/stock.cpp extensions/template_reconciler.cpp
  EMBED crds/claim.yaml crds/extensions-v1alpha1.yaml crds/pool.yaml crds/sandbox.yaml crds/sandbox-v1alpha1.yaml
        crds/template.yaml profiles.yaml settings.yaml
        "${davit_SCHEMA_DIR}/network-policy-spec.json"
        "${davit_SCHEMA_DIR}/persistent-volume-claim-spec.json"
        "${davit_SCHEMA_DIR}/pod-spec.json"
)
target_link_libraries(plugin_sandbox PRIVATE sandbox_decisions)

# The commit's date stands for the build's, so that a build can be repeated.
execute_process(COMMAND git log -1 "--format=%H;%cI" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit "unknown;unknown")
endif()
list(POP_FRONT commit commit_id commit_date)
if(EXISTS "${PROJECT_SOURCE_DIR}/.git/logs/HEAD")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/.git/logs/HEAD")
endif()
configure_file(build.cpp.in build.cpp @ONLY)
target_sources(plugin_sandbox PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/build.cpp")
target_include_directories(plugin_sandbox PRIVATE .)
target_compile_definitions(plugin_sandbox PRIVATE SANDBOX_VERSION="${PROJECT_VERSION}")
