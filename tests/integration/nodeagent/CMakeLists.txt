set(CMAKE_UNITY_BUILD OFF)
add_library(nodeagent_crash_injector MODULE EXCLUDE_FROM_ALL crash_injector.c)
set_target_properties(nodeagent_crash_injector PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_compile_definitions(nodeagent_crash_injector PRIVATE _GNU_SOURCE)

add_library(nodeagent_fixture OBJECT EXCLUDE_FROM_ALL fixture.cpp)
target_link_libraries(nodeagent_fixture PUBLIC test_cluster)

davit_add_test(nodeagent_test
  SOURCES cluster_test.cpp containerd_test.cpp files_test.cpp images_test.cpp safety_test.cpp units_test.cpp
  LINK nodeagent_fixture davit_net
  LABELS integration
  DEPENDS davit plugin_nodeagent nodeagent_crash_injector
)
