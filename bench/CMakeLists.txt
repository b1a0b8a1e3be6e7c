find_package(GTest REQUIRED)

# Benchmarks use the tests' fixtures, but are built only by name and never run by CTest.
add_executable(sidecars_bench EXCLUDE_FROM_ALL sidecars_bench.cpp)
target_link_libraries(sidecars_bench PRIVATE pvcscaling_fixture GTest::gmock_main)
target_compile_options(sidecars_bench PRIVATE -O0)
add_dependencies(sidecars_bench davit plugin_pvcscaling manager)
set_target_properties(sidecars_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
