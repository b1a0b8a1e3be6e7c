davit_add_layer(webhook
  USES json api
  SOURCES
    configuration.cpp
    conversion.cpp
    parse_budget.cpp
    review.cpp
    router.cpp
    webhook_metrics.cpp
)
