davit_add_layer(manager
  USES leaderelection certs bridge admin
  SOURCES
    file_watch.cpp
    leadership.cpp
    manager.cpp
    plugin_manager.cpp
    plugin_set.cpp
    reloader.cpp
    signals.cpp
    status_report.cpp
    webhook_server.cpp
)
