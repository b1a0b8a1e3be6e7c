davit_add_layer(client
  USES cache
  SOURCES
    named_object.cpp
    object_client.cpp
    ownership.cpp
)
