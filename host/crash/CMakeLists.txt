davit_add_layer(crash
  USES telemetry
  SOURCES
    callback_info.cpp
    crash_history.cpp
    crash_report.cpp
)
target_link_libraries(davit_crash PRIVATE ${CMAKE_DL_LIBS})
