find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

# The C ABI: all that a plugin in C needs.
add_library(davit_abi INTERFACE)
add_library(davit::abi ALIAS davit_abi)
target_include_directories(davit_abi INTERFACE include)

# Values and grammars with no I/O, which the host and the plugins both use.
add_library(davit_core STATIC
  src/base64.cpp
  src/defaults.cpp
  src/duration.cpp
  src/error.cpp
  src/json.cpp
  src/json_text.cpp
  src/metadata.cpp
  src/names.cpp
  src/patch.cpp
  src/pod.cpp
  src/quantity.cpp
  src/selector.cpp
  src/text.cpp
  src/time.cpp
)
add_library(davit::core ALIAS davit_core)
target_link_libraries(davit_core PUBLIC davit::abi)
target_include_directories(davit_core SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
target_compile_features(davit_core PUBLIC cxx_std_20)

# For the host, which reads objects with the same reader and builds no tree.
add_library(davit_json_reader INTERFACE)
target_include_directories(davit_json_reader INTERFACE src)
target_include_directories(davit_json_reader SYSTEM INTERFACE "${RAPIDJSON_INCLUDE_DIR}")

# The C++ layer over the ABI, of which each plugin links its own copy.
add_library(davit_sdk STATIC
  src/plugin/access.cpp
  src/plugin/boundary.cpp
  src/plugin/context.cpp
  src/plugin/download.cpp
  src/plugin/object.cpp
  src/plugin/request.cpp
  src/plugin/setup.cpp
  src/plugin/webhook.cpp
)
add_library(davit::sdk ALIAS davit_sdk)
target_link_libraries(davit_sdk PUBLIC davit::core)

set_target_properties(davit_core davit_sdk PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

include(cmake/DavitPlugin.cmake)
add_subdirectory(examples)
