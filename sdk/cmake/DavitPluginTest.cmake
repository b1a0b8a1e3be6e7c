# davit_add_plugin_test(NAME SOURCES file... PLUGINS name...)
#
# Makes a GoogleTest program with <davit/testing.hpp>, and adds it to CTest, which also builds it: the default
# build stays just the plugin. A `Host` finds the plugins if they are built into the same directory.
#
# Without GoogleTest, RapidJSON or a C++ compiler the test is skipped, or with CI=true it fails.
function(davit_add_plugin_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PLUGINS")
  if(NOT TARGET davit::testing)
    set(reason "${name} needs C++, GoogleTest and RapidJSON (on Debian: libgmock-dev rapidjson-dev)")
    message(STATUS "${reason}, and will be skipped")
    add_test(NAME ${name} COMMAND sh -c "echo \"$0\"; test \"$CI\" = true && exit 1; exit 77" "${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
    return()
  endif()

  add_executable(${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE davit::testing GTest::gmock_main)
  # A test gains nothing from optimisation, and compiles three times faster without it.
  target_compile_options(${name} PRIVATE -O0)
  foreach(plugin IN LISTS arg_PLUGINS)
    add_dependencies(${name} plugin_${plugin})
  endforeach()

  add_test(NAME build_${name} COMMAND "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --target ${name} --parallel 2)
  set_tests_properties(build_${name} PROPERTIES FIXTURES_SETUP ${name} RESOURCE_LOCK build)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED ${name} SKIP_RETURN_CODE 77)
endfunction()
