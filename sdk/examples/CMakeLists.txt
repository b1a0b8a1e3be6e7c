davit_add_plugin(stamp SOURCES stamp.cpp)
davit_add_plugin(cstamp SOURCES cstamp.c)
davit_add_plugin(owner SOURCES owner.cpp)
davit_add_plugin(isolate SOURCES isolate.cpp)
