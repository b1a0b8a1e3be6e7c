davit_add_layer(json
  SOURCES
    object.cpp
    shallow_json.cpp
)
target_link_libraries(davit_json PUBLIC Boost::headers PRIVATE davit_core_internals)
