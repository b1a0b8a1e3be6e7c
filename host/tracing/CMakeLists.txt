davit_add_layer(tracing
  USES api
  SOURCES
    span.cpp
    span_exporter.cpp
)
