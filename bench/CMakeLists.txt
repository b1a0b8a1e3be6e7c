find_package(Boost 1.81 CONFIG REQUIRED)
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

add_library(bench_scenarios STATIC EXCLUDE_FROM_ALL
  admission_scenarios.cpp chart.cpp controller_scenarios.cpp load.cpp stage.cpp
)
target_link_libraries(bench_scenarios PUBLIC test_cluster davit_cache)
target_compile_options(bench_scenarios PRIVATE -O0)

davit_add_benchmark(admission_bench LINK bench_scenarios DEPENDS plugin_sidecar)
davit_add_benchmark(baseline_bench LINK bench_scenarios DEPENDS plugins)
davit_add_benchmark(comparison_bench LINK bench_scenarios DEPENDS plugins)
davit_add_benchmark(conditions_bench SOURCES delay_proxy.cpp LINK bench_scenarios Boost::headers DEPENDS plugin_sandbox)
davit_add_benchmark(nodeagent_bench LINK bench_scenarios nodeagent_fixture nodeagent_signer DEPENDS plugin_nodeagent)
davit_add_benchmark(router_bench LINK bench_scenarios DEPENDS plugin_router plugin_sandbox)
davit_add_benchmark(sdk_bench LINK bench_scenarios DEPENDS davit_testing_client manager plugins)
davit_add_benchmark(sidecars_bench LINK bench_scenarios pvcscaling_fixture DEPENDS plugin_pvcscaling manager)
