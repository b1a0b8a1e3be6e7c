davit_add_layer(cache
  USES json api
  SOURCES
    health.cpp
    informer.cpp
    informer_factory.cpp
    list.cpp
    list_decoder.cpp
    multi_namespace_cache.cpp
    namespace_scope.cpp
    reflector.cpp
    scheduler.cpp
    store.cpp
    watch_decoder.cpp
    watch_spec.cpp
)
