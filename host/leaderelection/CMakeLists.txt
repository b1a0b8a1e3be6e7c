davit_add_layer(leaderelection
  USES client
  SOURCES
    elector.cpp
)
