davit_add_layer(manager
  USES leaderelection events certs bridge admin
  SOURCES
    conversion_restorer.cpp
    file_watch.cpp
    host_declarations.cpp
    leadership.cpp
    live_client.cpp
    manager.cpp
    plugin_leases.cpp
    plugin_manager.cpp
    plugin_set.cpp
    reloader.cpp
    signals.cpp
    status_report.cpp
    webhook_server.cpp
    why_report.cpp
)
