davit_add_layer(leaderelection
  USES client
  SOURCES
    leader_elector.cpp
    lease_observer.cpp
    plugin_announcer.cpp
    plugin_lease.cpp
)
