# Any build compiles the harnesses, and tests them on their seeds. scripts/fuzz links them with libFuzzer.
find_package(OpenSSL 3 REQUIRED)
add_library(fuzz_harnesses OBJECT EXCLUDE_FROM_ALL harnesses.cpp router_harnesses.cpp)
target_link_libraries(fuzz_harnesses
  PUBLIC davit_webhook davit_listeners davit_cache davit_config grpc_client sandbox_router OpenSSL::Crypto
)
target_include_directories(fuzz_harnesses PRIVATE "${PROJECT_SOURCE_DIR}/plugins" "${PROJECT_SOURCE_DIR}/tests")
set(fuzzed fuzz_harnesses nodeagent_plan grpc_client)

davit_add_test(fuzz_seeds_test SOURCES seeds_test.cpp LINK ${fuzzed} test_basics LABELS unit)

add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE ${fuzzed})
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
