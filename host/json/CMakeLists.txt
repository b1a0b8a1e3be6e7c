davit_add_layer(json
  SOURCES
    object.cpp
    outline.cpp
)
target_link_libraries(davit_json PUBLIC Boost::headers PRIVATE davit_json_reader)
