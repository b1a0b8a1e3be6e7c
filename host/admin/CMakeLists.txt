davit_add_layer(admin
  USES config net
  SOURCES
    admin_server.cpp
)
