/* Controllers: a queue of keys, the changes that fill it, and a function that reconciles one key. */
#ifndef DAVIT_ABI_CONTROLLER_H
#define DAVIT_ABI_CONTROLLER_H

#include <davit/abi/cache.h>
#include <davit/abi/watches.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DAVIT_EXT_CONTROLLER "davit.controller/1"

typedef struct davit_controller davit_controller;

typedef struct davit_key {
  davit_str ns;
  davit_str name;
  davit_str part; /* opaque to the host, and usually empty */
} davit_key;

enum {
  /* With a failure: do not retry until the next change. */
  DAVIT_OUTCOME_TERMINAL = 1,
  /* With a failure: it lost a race, as with a conflict. Retry, but report no error. */
  DAVIT_OUTCOME_RACED = 2,
  /* With a failure: it is a bug, such as an unexpected exception. */
  DAVIT_OUTCOME_PANICKED = 4
};

/* The host zeroes it before each reconcile. */
typedef struct davit_outcome {
  uint32_t struct_size;
  uint32_t flags;
  /* With DAVIT_OK, and if above 0: run again after this long, or sooner on a change. */
  int64_t requeue_after_ms;
} davit_outcome;

typedef struct davit_controller_spec {
  uint32_t struct_size;
  /* Nonzero: run on every replica, not only on the leader. */
  uint32_t without_leadership;
  /* Unique in the host. It labels logs and metrics, and is the field manager of writes. */
  davit_str name;
  /* The limit on concurrent reconciles. Default 1. */
  uint32_t workers;
  /* The deadline of one reconcile. Default 5 minutes. */
  int64_t timeout_ms;
  /* The wait after a failure, which doubles with each further one. Defaults: from 5 ms to 1000 s. */
  int64_t first_retry_ms;
  int64_t longest_retry_ms;
  void* context;
  /* Brings what `key` names to its desired state. A failure is retried with growing delays.
   * [worker thread] [concurrent, but never for the same key] [`key` and `outcome` are the host's] */
  davit_code (*reconcile)(void* context, davit_call* call, const davit_key* key, davit_outcome* outcome);
} davit_controller_spec;

typedef int32_t davit_mapping;
enum {
  DAVIT_MAP_SELF = 0,     /* to the object's own key */
  DAVIT_MAP_OWNER = 1,    /* to the key of its controller, if that is of the kind `owner` */
  DAVIT_MAP_FUNCTION = 2, /* to the keys that `map` emits */
  DAVIT_MAP_NOTHING = 3   /* to none: the controller only reads the cache */
};

/* How changes in one cache become keys. An update maps both the old and the new object.
 * The callbacks hold up the cache's watch, so they may not block.
 * [watch's thread] [concurrent] [objects are borrowed until the callback returns] */
typedef struct davit_trigger {
  uint32_t struct_size;
  davit_mapping mapping;
  /* One of these two. */
  davit_cache* cache;
  davit_cache_group* group;
  davit_kind owner;
  void* context;
  /* Calls davit_controller_ext.emit for each key. After DAVIT_NOT_SYNCED it is called again for
   * that object later, on any thread. Any other failure is logged. */
  davit_code (*map)(void* context, davit_call* call, const davit_object* object);
  /* Clears `pass` to ignore an update. Creations and deletions always pass, as does an update on which
   * this fails. [optional] */
  davit_code (*filter)(void* context, davit_call* call, const davit_object* before, const davit_object* after,
                       uint32_t* pass);
} davit_trigger;

typedef struct davit_controller_ext {
  uint32_t struct_size;

  /* Fails for a name that is no label value, or over 1,000 workers. [setup] [the host owns `controller`] */
  davit_code (*declare)(davit_call* call, const davit_controller_spec* spec, davit_controller** controller);

  /* The controller does not start until the cache of each of its triggers is filled. It does not wait for
   * a group. [setup] */
  davit_code (*add_trigger)(davit_call* call, davit_controller* controller, const davit_trigger* trigger);

  /* Names a key to queue. [inside davit_trigger.map] */
  davit_code (*emit)(davit_call* call, const davit_key* key);

  /* Queues a key. Higher priorities go first: changes have 0, and start-up work -100. [running] */
  davit_code (*enqueue)(davit_call* call, davit_controller* controller, const davit_key* key,
                        int64_t delay_ms, int32_t priority);
} davit_controller_ext;

#ifdef __cplusplus
}
#endif

#endif
