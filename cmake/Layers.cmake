# The build enforces the order of the layers in docs/architecture.md. Each layer is a static library whose
# headers are reached through a symbolic link in the build directory. Only the layer and the targets that link
# it have that link on their include path, so an #include that goes against the order does not compile.

# Makes the headers of `directory` available to `target` and its users as "PREFIX/header.hpp".
function(davit_expose_headers target directory prefix)
  set(root "${PROJECT_BINARY_DIR}/layers/${target}")
  cmake_path(GET prefix PARENT_PATH parent)
  file(MAKE_DIRECTORY "${root}/${parent}")
  file(CREATE_LINK "${directory}" "${root}/${prefix}" SYMBOLIC)
  target_include_directories(${target} PUBLIC "${root}")
endfunction()

# davit_add_layer(NAME [USES layer...] SOURCES file...)
#
# Makes the current directory of the host the library davit_NAME. Its headers are included as "NAME/header.hpp".
function(davit_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;SOURCES")
  add_library(davit_${name} STATIC ${arg_SOURCES})
  davit_expose_headers(davit_${name} "${CMAKE_CURRENT_SOURCE_DIR}" ${name})
  target_link_libraries(davit_${name} PUBLIC davit::core)
  foreach(layer IN LISTS arg_USES)
    if(NOT TARGET davit_${layer})
      message(FATAL_ERROR "The layer ${name} may not use ${layer}, which is not listed before it in host/CMakeLists.txt")
    endif()
    target_link_libraries(davit_${name} PUBLIC davit_${layer})
  endforeach()
endfunction()

# davit_add_plugin_layer(DIRECTORY file...)
#
# Makes a subdirectory of the current plugin a library, which may use the subdirectories that were added before
# it. In the plugin `sandbox`, the directory extensions/api becomes the library sandbox_extensions_api, and its
# headers are included as "sandbox/extensions/api/header.hpp". The library is appended to `plugin_layers`.
function(davit_add_plugin_layer directory)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME plugin)
  string(MAKE_C_IDENTIFIER "${plugin}/${directory}" target)
  list(TRANSFORM ARGN PREPEND "${directory}/" OUTPUT_VARIABLE sources)
  add_library(${target} STATIC ${sources})
  davit_expose_headers(${target} "${CMAKE_CURRENT_SOURCE_DIR}/${directory}" "${plugin}/${directory}")
  target_link_libraries(${target} PUBLIC ${plugin_layers} davit::sdk)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  set(plugin_layers ${plugin_layers} ${target} PARENT_SCOPE)
endfunction()
