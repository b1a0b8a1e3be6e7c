# Each directory may include only those that come before it here. The files at the top may include them all.
davit_add_plugin_layer(core
  backoff.cpp child_reconciler.cpp conversion.cpp expiry.cpp idle.cpp idle_policy.cpp idle_reconciler.cpp
  metrics.cpp names.cpp pod.cpp pod_failure.cpp profiles.cpp restore.cpp sandbox_reconciler.cpp service.cpp
  status.cpp status_writer.cpp tracing.cpp
)
davit_add_plugin_layer(extensions/api conversion.cpp inherited_annotations.cpp sandbox_template.cpp)
davit_add_plugin_layer(extensions/template network_policy.cpp policy_checker.cpp template_reconciler.cpp)
davit_add_plugin_layer(extensions/warmpool
  failure_finder.cpp fingerprint.cpp pool_cache.cpp pool_metrics.cpp pool_plan.cpp pool_reconciler.cpp
  replacement.cpp rolling_update.cpp sandbox_summary.cpp slow_start.cpp template_revision.cpp
)
davit_add_plugin_layer(extensions/claim
  binder.cpp claim_metrics.cpp claim_reconciler.cpp claim_rules.cpp claim_status.cpp claimed_sandbox.cpp
)

find_package(OpenSSL 3 REQUIRED)
target_link_libraries(sandbox_core PRIVATE OpenSSL::Crypto)

davit_add_plugin(sandbox
  SOURCES crds.cpp extensions.cpp plugin.cpp
  EMBED crds/claim.yaml crds/extensions-v1alpha1.yaml crds/pool.yaml crds/sandbox.yaml crds/sandbox-v1alpha1.yaml
        crds/template.yaml profiles.yaml settings.yaml
        "${davit_SCHEMA_DIR}/network-policy-spec.json"
        "${davit_SCHEMA_DIR}/persistent-volume-claim-spec.json"
        "${davit_SCHEMA_DIR}/pod-spec.json"
)
target_link_libraries(plugin_sandbox PRIVATE ${plugin_layers})
target_compile_definitions(plugin_sandbox PRIVATE SANDBOX_VERSION="${PROJECT_VERSION}")

# The commit's date is used as the build date, so that builds are reproducible.
execute_process(COMMAND git log -1 "--format=%H;%cI" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit "unknown;unknown")
endif()
list(POP_FRONT commit commit_id commit_date)
if(EXISTS "${PROJECT_SOURCE_DIR}/.git/logs/HEAD")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/.git/logs/HEAD")
endif()
configure_file(core/build.cpp.in build.cpp @ONLY)
target_sources(sandbox_core PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/build.cpp")
# This file changes with every commit. It is compiled on its own, so that ccache still serves the others.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/build.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The router is a plugin of its own, which shares only the core with the plugin `sandbox`.
set(plugin_layers sandbox_core)
davit_add_plugin_layer(router
  activity.cpp activity_recorder.cpp metrics.cpp periodic_tasks.cpp review_authorizer.cpp review_cache.cpp
  route.cpp route_table.cpp router.cpp scoped_token.cpp scoped_token_authorizer.cpp settings.cpp step.cpp
  target.cpp
)
target_link_libraries(sandbox_router PRIVATE OpenSSL::Crypto)
davit_add_plugin(router SOURCES router/plugin.cpp EMBED router/settings.yaml)
target_link_libraries(plugin_router PRIVATE sandbox_router)
target_compile_definitions(plugin_router PRIVATE ROUTER_VERSION="${PROJECT_VERSION}")
