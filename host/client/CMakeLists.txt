davit_add_layer(client
  USES cache
  SOURCES
    named_object.cpp
    object_client.cpp
    operation.cpp
    owner_ref_setter.cpp
)
