/* A plugin that is broken in the one way that a macro names. */

#include <davit/abi.h>

#include <stdlib.h>

#ifndef NO_CREATE
/* The host must reject this plugin before it calls any of its functions. */
static davit_code create(const davit_host* host, davit_call* call, davit_str config, void** self) {
  (void)host, (void)call, (void)config, (void)self;
  abort();
}
#endif

const davit_plugin davit_plugin_entry = {
    .struct_size = sizeof(davit_plugin),
#ifdef NEXT_MAJOR
    .abi_major = DAVIT_ABI_MAJOR + 1,
#else
    .abi_major = DAVIT_ABI_MAJOR,
#endif
#ifdef NEXT_MINOR
    .abi_minor = DAVIT_ABI_MINOR + 1,
#endif
#ifdef BAD_SCHEMA
    .config_schema = DAVIT_STR("{type: object, oneOf: []}"),
#endif
#ifndef NO_CREATE
    .create = create,
#endif
};
