davit_add_layer(admission
  conversion.cpp
  registration.cpp
  review.cpp
  router.cpp
  steward.cpp
  steward_rights.cpp
  webhook_metrics.cpp
)
target_link_libraries(davit_admission PUBLIC davit_runtime davit_net)
