davit_add_layer(telemetry
  log.cpp
  metrics.cpp
  probe.cpp
)
target_link_libraries(davit_telemetry PUBLIC davit_os prometheus-cpp::core PRIVATE spdlog::spdlog)
