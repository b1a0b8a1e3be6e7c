find_package(GTest REQUIRED)

# Benchmarks use the tests' fixtures, but are built only by name and never run by CTest.
function(davit_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK;DEPENDS")
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} GTest::gmock_main)
  target_compile_options(${name} PRIVATE -O0)
  add_dependencies(${name} davit ${arg_DEPENDS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
endfunction()

davit_add_benchmark(admission_bench LINK sidecar_fixture DEPENDS plugin_sidecar)
davit_add_benchmark(comparison_bench SOURCES chart.cpp load.cpp LINK test_cluster davit_cache DEPENDS plugins)
davit_add_benchmark(sidecars_bench SOURCES load.cpp LINK pvcscaling_fixture davit_cache DEPENDS plugin_pvcscaling manager)
