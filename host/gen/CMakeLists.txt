davit_add_layer(gen
  USES config os
  SOURCES
    command.cpp
    cpp_text.cpp
    documents.cpp
    header.cpp
    schema_reader.cpp
)
