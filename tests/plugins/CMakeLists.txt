set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/plugins")
add_custom_target(test_plugins)

function(davit_add_test_plugin name)
  davit_add_plugin(${name} SOURCES ${ARGN})
  set_target_properties(plugin_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(test_plugins plugin_${name})
endfunction()

davit_add_test_plugin(careless careless_plugin.cpp)
davit_add_test_plugin(admitting webhook_plugin.cpp)
davit_add_test_plugin(crashing crashing_plugin.cpp)
davit_add_test_plugin(planned planned_plugin.cpp)
davit_add_test_plugin(scripted scripted_plugin.cpp)

foreach(fault IN ITEMS next_major next_minor no_create bad_schema)
  davit_add_test_plugin(${fault} broken.c)
  string(TOUPPER ${fault} macro)
  target_compile_definitions(plugin_${fault} PRIVATE ${macro})
endforeach()

add_library(no_plugin MODULE EXCLUDE_FROM_ALL no_plugin.c)
set_target_properties(no_plugin PROPERTIES PREFIX "")
add_dependencies(test_plugins no_plugin)
