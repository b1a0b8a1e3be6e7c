davit_add_layer(os
  file.cpp
  scope.cpp
)
target_link_libraries(davit_os PUBLIC Threads::Threads)
