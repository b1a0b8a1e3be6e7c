# davit_add_plugin(NAME SOURCES file... [CRDS file...] [FOREIGN_CRDS file...] [SETTINGS file] [EMBED file...]
#                  [OUTPUT_DIRECTORY dir])
#
# Builds NAME.so as the target plugin_NAME, exporting nothing but davit_plugin_entry. A plugin with any
# source that is not C gets the C++ SDK linked in; one in C alone gets just the ABI's headers.
#
# `davit gen` turns CRDS, FOREIGN_CRDS and SETTINGS into structs in "generated.hpp". CRDS are those that the plugin
# installs. FOREIGN_CRDS are others', or OpenAPI documents. SETTINGS is the schema of the plugin's config.
#
# Each EMBED file becomes a std::string_view in "embedded.hpp", named after the file:
# crds/my-kind.yaml is embedded::my_kind_yaml. In C it is the string literal EMBEDDED_MY_KIND_YAML, in
# "embedded.h".
function(davit_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY;SETTINGS" "SOURCES;EMBED;CRDS;FOREIGN_CRDS")
  set(target plugin_${name})
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")

  add_library(${target} MODULE ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LINK_DEPENDS "${exports}"
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(arg_OUTPUT_DIRECTORY)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${arg_OUTPUT_DIRECTORY}")
  endif()

  # Hidden visibility alone leaves std:: instantiations exported, where another plugin could bind to
  # them. With `-z defs` a missing symbol fails the build, not the host.
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,defs)

  list(FILTER arg_SOURCES EXCLUDE REGEX "\\.[ch]$")
  if(arg_SOURCES)
    if(NOT TARGET davit::sdk)
      message(FATAL_ERROR "A plugin in C++ needs that language enabled before find_package(davit), "
                          "and RapidJSON (on Debian: rapidjson-dev)")
    endif()
    target_link_libraries(${target} PRIVATE davit::sdk)
    davit_isolate_runtime(${target})
  else()
    target_link_libraries(${target} PRIVATE davit::abi)
  endif()

  if(arg_EMBED)
    davit_embed(${target} ${arg_EMBED})
  endif()
  if(arg_CRDS OR arg_FOREIGN_CRDS OR arg_SETTINGS)
    davit_generate(${target} CRDS ${arg_CRDS} FOREIGN_CRDS ${arg_FOREIGN_CRDS} SETTINGS ${arg_SETTINGS})
  endif()
endfunction()

function(davit_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "CRDS;FOREIGN_CRDS;SETTINGS")
  set(directory "${CMAKE_CURRENT_BINARY_DIR}/${target}.generated")
  list(TRANSFORM arg_FOREIGN_CRDS PREPEND --foreign= OUTPUT_VARIABLE foreign)
  list(TRANSFORM arg_SETTINGS PREPEND --settings= OUTPUT_VARIABLE settings)
  file(MAKE_DIRECTORY "${directory}")
  add_custom_command(OUTPUT "${directory}/generated.hpp"
    COMMAND davit::davit gen ${arg_CRDS} ${foreign} ${settings} --output-file "${directory}/generated.hpp"
    DEPENDS davit::davit ${arg_CRDS} ${arg_FOREIGN_CRDS} ${arg_SETTINGS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Generating the structs of ${target}"
    VERBATIM)
  add_custom_target(${target}_generated DEPENDS "${directory}/generated.hpp")
  add_dependencies(${target} ${target}_generated)
  # An editor or a linter needs the headers before the first build.
  if(NOT TARGET generated_headers)
    add_custom_target(generated_headers)
  endif()
  add_dependencies(generated_headers ${target}_generated)
  target_include_directories(${target} SYSTEM PRIVATE "${directory}")
  davit_link_pod_spec(${target})
endfunction()

# The conversion of a Pod's spec is a large part of what a typical operator compiles. With this it is compiled
# once, and not after each edit.
function(davit_link_pod_spec target)
  if(NOT TARGET davit_pod_spec)
    add_library(davit_pod_spec STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../src/typed/pod_spec.cpp")
    target_link_libraries(davit_pod_spec PRIVATE davit::sdk)
    target_compile_definitions(davit_pod_spec INTERFACE DAVIT_POD_SPEC_IS_LINKED)
    set_target_properties(davit_pod_spec PROPERTIES
      POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  endif()
  target_link_libraries(${target} PRIVATE davit_pod_spec)
endfunction()

# libc++ and the host's libstdc++ define some of the same symbols, those for exceptions among them, and the
# host's would win. Linked statically, libc++ is hidden with the rest of the plugin.
function(davit_isolate_runtime target)
  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_symbol_exists(_LIBCPP_VERSION cstddef DAVIT_USES_LIBCXX)
  if(DAVIT_USES_LIBCXX)
    target_link_options(${target} PRIVATE -static-libstdc++)
  endif()
endfunction()

function(davit_embed target)
  set(cpp "#pragma once\n\n#include <string_view>\n\nnamespace embedded {\n\n")
  set(c "#pragma once\n\n")
  get_target_property(libraries ${target} LINK_LIBRARIES)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME identifier)
    string(MAKE_C_IDENTIFIER "${identifier}" identifier)
    file(READ "${file}" content)
    string(LENGTH "${content}" length)
    string(APPEND cpp "inline constexpr std::string_view ${identifier}{R\"embedded(${content})embedded\", ${length}};\n")
    if(davit::abi IN_LIST libraries)
      file(READ "${file}" bytes HEX)
      string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
      string(TOUPPER "${identifier}" macro)
      string(APPEND c "#define EMBEDDED_${macro} \"${bytes}\"\n")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  endforeach()
  string(APPEND cpp "\n}  // namespace embedded\n")

  # The header is written to another file and copied only if it differs, so that an unchanged header rebuilds nothing.
  set(directory "${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded")
  if(davit::abi IN_LIST libraries)
    file(WRITE "${directory}/embedded.new" "${c}")
    file(COPY_FILE "${directory}/embedded.new" "${directory}/embedded.h" ONLY_IF_DIFFERENT)
  else()
    file(WRITE "${directory}/embedded.new" "${cpp}")
    file(COPY_FILE "${directory}/embedded.new" "${directory}/embedded.hpp" ONLY_IF_DIFFERENT)
  endif()
  target_include_directories(${target} SYSTEM PRIVATE "${directory}")
endfunction()
