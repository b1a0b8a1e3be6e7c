davit_add_layer(crash
  USES telemetry
  SOURCES
    callback_info.cpp
    crash_history.cpp
    crash_report.cpp
    function_names.cpp
)
target_link_libraries(davit_crash PRIVATE ${CMAKE_DL_LIBS})

# Debian's GCC comes with libbacktrace, in directories that only the compiler knows. It prints a name unchanged if
# it has no such file.
foreach(file IN ITEMS include/backtrace.h libbacktrace.a)
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${file}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND libbacktrace_files "${path}")
endforeach()
list(POP_FRONT libbacktrace_files libbacktrace_header libbacktrace_library)
if(IS_ABSOLUTE "${libbacktrace_header}" AND IS_ABSOLUTE "${libbacktrace_library}")
  target_compile_definitions(davit_crash PRIVATE DAVIT_LIBBACKTRACE_HEADER="${libbacktrace_header}")
  target_link_libraries(davit_crash PRIVATE "${libbacktrace_library}")
else()
  message(WARNING "This compiler has no libbacktrace, so crash reports will have no function names")
endif()
