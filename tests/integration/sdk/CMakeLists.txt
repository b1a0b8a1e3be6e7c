add_library(webapp_fixture STATIC EXCLUDE_FROM_ALL fixture.cpp)
target_link_libraries(webapp_fixture PUBLIC test_basics test_server)

davit_add_test(children_test
  SOURCES children_test.cpp reflector_test.cpp webapp_test.cpp
  LINK webapp_fixture test_cluster
  LABELS integration
  DEPENDS davit plugin_keeper plugin_reflector plugin_webapp
)

davit_add_test(types_test
  SOURCES compile_test.cpp round_trip_test.cpp
  LINK test_basics
  LABELS integration
  DEPENDS davit
)
set(own_crds operator pvcscaling sandbox-extensions sidecar-atomix)
list(TRANSFORM own_crds REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/deploy/chart/manifests/\\1.yaml")
davit_generate(types_test CRDS awkward_crds.yaml FOREIGN_CRDS recursive_openapi.json ${own_crds})
