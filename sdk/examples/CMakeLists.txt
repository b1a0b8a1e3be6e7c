davit_add_plugin(stamp SOURCES stamp.cpp)
davit_add_plugin(cstamp SOURCES cstamp.c)
davit_add_plugin(owner SOURCES owner.cpp)
davit_add_plugin(isolate SOURCES isolate.cpp)
davit_add_plugin(receiver SOURCES receiver.cpp)

# Only the tests build these two. Generating structs runs davit, which a cross build cannot do.
davit_add_plugin(webapp SOURCES webapp/webapp.cpp CRDS webapp/crd.yaml SETTINGS webapp/settings.yaml)
davit_add_plugin(reflector SOURCES reflector/reflector.cpp)
set_target_properties(plugin_webapp plugin_reflector PROPERTIES EXCLUDE_FROM_ALL ON)
