# The disk sidecar runs in every Pod that opts in. It is linked statically, so that only the code that it uses
# takes up memory.
add_executable(manager disks.cpp main.cpp options.cpp server.cpp)
target_link_libraries(manager PRIVATE davit::core)
if(NOT DAVIT_SANITIZE)
  target_link_options(manager PRIVATE -static-pie)
endif()
set_target_properties(manager PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/davit")
