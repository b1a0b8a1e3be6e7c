davit_add_layer(events
  USES client
  SOURCES
    event_correlator.cpp
    event_recorder.cpp
)
