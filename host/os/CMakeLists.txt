davit_add_layer(os
  SOURCES
    file.cpp
    process.cpp
    cancel_scope.cpp
    threads.cpp
)
target_link_libraries(davit_os PUBLIC Threads::Threads)
