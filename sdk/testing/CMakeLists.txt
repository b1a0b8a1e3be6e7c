find_package(GTest REQUIRED)

add_library(davit_testing STATIC EXCLUDE_FROM_ALL ${davit_testing_sources})
add_library(davit::testing ALIAS davit_testing)
target_link_libraries(davit_testing PUBLIC davit::core GTest::gmock PRIVATE davit_testing_client)
target_compile_options(davit_testing PRIVATE -O0)
# Only this file gets the paths, so that checkouts share ccache's results for the other files.
set_source_files_properties(internal.cpp PROPERTIES
  COMPILE_DEFINITIONS "DAVIT_PREFIX=\"${PROJECT_BINARY_DIR}\";DAVIT_SCRIPTS=\"${PROJECT_SOURCE_DIR}/scripts\"")
