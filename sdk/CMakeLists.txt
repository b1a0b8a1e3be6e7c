find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

# The C ABI: all that a plugin in C needs.
add_library(davit_abi INTERFACE)
add_library(davit::abi ALIAS davit_abi)
target_include_directories(davit_abi INTERFACE include)

# Plugins outside this tree compile these two lists as one file, so no two files may share a private name.

# Values, parsers and small helpers, which the host and the plugins both use.
set(davit_core_sources
  src/address.cpp
  src/base64.cpp
  src/defaults.cpp
  src/duration.cpp
  src/error.cpp
  src/field.cpp
  src/injection/clashes.cpp
  src/injection/fit.cpp
  src/injection/pod_security.cpp
  src/injection/resources.cpp
  src/injection/security_context.cpp
  src/json.cpp
  src/json_text.cpp
  src/metadata.cpp
  src/names.cpp
  src/operator/health.cpp
  src/patch.cpp
  src/pod.cpp
  src/quantity.cpp
  src/selector.cpp
  src/text.cpp
  src/time.cpp
  src/typed/convert.cpp
  src/typed/edits.cpp
  src/typed/scalars.cpp
)
add_library(davit_core STATIC ${davit_core_sources})
add_library(davit::core ALIAS davit_core)
target_link_libraries(davit_core PUBLIC davit::abi)
target_include_directories(davit_core SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
target_compile_features(davit_core PUBLIC cxx_std_20)

# The core's private headers, for the host. It reads objects with the same reader and builds no tree, and it
# owns the clock.
add_library(davit_core_internals INTERFACE)
target_include_directories(davit_core_internals INTERFACE src)
target_include_directories(davit_core_internals SYSTEM INTERFACE "${RAPIDJSON_INCLUDE_DIR}")

# The C++ layer over the ABI, of which each plugin links its own copy.
set(davit_sdk_sources
  src/operator/child_metadata.cpp
  src/operator/children.cpp
  src/operator/declare.cpp
  src/operator/desired.cpp
  src/operator/keep.cpp
  src/operator/lifecycle.cpp
  src/operator/prune.cpp
  src/operator/read.cpp
  src/operator/references.cpp
  src/plugin/access.cpp
  src/plugin/boundary.cpp
  src/plugin/context.cpp
  src/plugin/context_caches.cpp
  src/plugin/context_http.cpp
  src/plugin/context_requests.cpp
  src/plugin/context_telemetry.cpp
  src/plugin/digest.cpp
  src/plugin/download.cpp
  src/plugin/http.cpp
  src/plugin/kept_objects.cpp
  src/plugin/namespace_policy.cpp
  src/plugin/object.cpp
  src/plugin/request.cpp
  src/plugin/serve.cpp
  src/plugin/setup.cpp
  src/plugin/webhook.cpp
)
add_library(davit_sdk STATIC ${davit_sdk_sources})
add_library(davit::sdk ALIAS davit_sdk)
target_link_libraries(davit_sdk PUBLIC davit::core)

set_target_properties(davit_core davit_sdk PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

set(davit_testing_sources
  checks.cpp
  control_plane.cpp
  fault.cpp
  fault_proxy.cpp
  host.cpp
  internal.cpp
  normalizer.cpp
  offline_cluster.cpp
  process.cpp
  scratch.cpp
  sweep.cpp
  trial.cpp
)
set(davit_SCHEMA_DIR "${CMAKE_CURRENT_SOURCE_DIR}/schemas")

include(cmake/DavitPlugin.cmake)
add_subdirectory(examples)
if(DAVIT_TESTS)
  add_subdirectory(testing)
  add_subdirectory(template)
endif()

return(PROPAGATE davit_core_sources davit_sdk_sources davit_testing_sources davit_SCHEMA_DIR)
