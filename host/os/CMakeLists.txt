davit_add_layer(os
  SOURCES
    cancel_scope.cpp
    file.cpp
    process.cpp
    terminal.cpp
    threads.cpp
)
target_link_libraries(davit_os PUBLIC Threads::Threads)
