davit_add_layer(gen
  USES config crds os
  SOURCES
    built_ins.cpp
    command.cpp
    cpp_text.cpp
    documents.cpp
    header.cpp
    schema_reader.cpp
)
file(GLOB schemas CONFIGURE_DEPENDS "${davit_SCHEMA_DIR}/*.json")
davit_embed(davit_gen ${schemas})
