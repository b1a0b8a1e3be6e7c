davit_add_layer(manager
  USES leaderelection certs bridge admin
  SOURCES
    file_watch.cpp
    host.cpp
    inspector.cpp
    leadership.cpp
    plugin_set.cpp
    reloader.cpp
    roster.cpp
    signals.cpp
    webhooks.cpp
)
