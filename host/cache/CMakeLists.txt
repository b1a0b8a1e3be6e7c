davit_add_layer(cache
  USES json api
  SOURCES
    health.cpp
    informer.cpp
    list.cpp
    list_decoder.cpp
    reflector.cpp
    registry.cpp
    store.cpp
    view.cpp
    watch_decoder.cpp
    watch_spec.cpp
)
