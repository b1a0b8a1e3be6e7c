/* Kubernetes Events. They are sent in the background, merged when they repeat, and dropped in a flood. */
#ifndef DAVIT_ABI_EVENTS_H
#define DAVIT_ABI_EVENTS_H

#include <davit/abi/object.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DAVIT_EXT_EVENTS "davit.events/1"

typedef struct davit_event {
  uint32_t struct_size;
  uint32_t warning; /* nonzero: type Warning, else Normal */
  const davit_object* object;
  davit_str reason;  /* cut to 128 bytes */
  davit_str message; /* cut to 1024 bytes */
  davit_str source;  /* default: the name of the controller, or else of the plugin */
} davit_event;

typedef struct davit_events_ext {
  uint32_t struct_size;

  /* Declares the right to record events. [setup] */
  davit_code (*declare)(davit_call* call);

  /* Queues the event. Fails with DAVIT_UNDECLARED without `declare`. [running] */
  davit_code (*record)(davit_call* call, const davit_event* event);
} davit_events_ext;

#ifdef __cplusplus
}
#endif

#endif
