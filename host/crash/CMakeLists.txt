davit_add_layer(crash
  USES telemetry
  SOURCES
    activity.cpp
    crash_ledger.cpp
    crash_report.cpp
)
target_link_libraries(davit_crash PRIVATE ${CMAKE_DL_LIBS})
