/* A controller that labels each ConfigMap it has seen, in plain C: the ABI needs no SDK. */

#include <davit/abi.h>

#include <stdlib.h>

typedef struct {
  const davit_api_ext* api;
  const davit_cache_ext* caches;
  const davit_object_ext* objects;
  davit_cache* maps;
} Stamp;

static const davit_kind config_map = {DAVIT_STR("v1"), DAVIT_STR("ConfigMap"), DAVIT_STR("configmaps"), 0};

static davit_code reconcile(void* context, davit_call* call, const davit_key* key, davit_outcome* outcome) {
  (void)outcome;
  const Stamp* self = context;
  const davit_object* map = NULL;
  const davit_code code = self->caches->get(call, self->maps, key->ns, key->name, &map);
  if (code != DAVIT_OK || !map) return code;

  davit_str value;
  const uint32_t seen = self->objects->label(map, (davit_str)DAVIT_STR("seen-in-c"), &value);
  self->objects->release(map);
  if (seen) return DAVIT_OK;

  const davit_request patch = {.struct_size = sizeof patch,
                               .verb = DAVIT_VERB_MERGE_PATCH,
                               .api_version = config_map.api_version,
                               .kind = config_map.kind,
                               .ns = key->ns,
                               .name = key->name,
                               .body = DAVIT_STR("{\"metadata\":{\"labels\":{\"seen-in-c\":\"true\"}}}")};
  return self->api->send(call, &patch, NULL);
}

static davit_code declare(Stamp* self, const davit_controller_ext* controllers, davit_call* call) {
  const davit_cache_spec maps = {.struct_size = sizeof maps, .metadata_only = 1, .kind = config_map};
  davit_code code = self->caches->declare(call, &maps, &self->maps);
  if (code != DAVIT_OK) return code;

  const davit_str patch = DAVIT_STR("patch");
  const davit_right right = {
      .struct_size = sizeof right, .kind = config_map, .verbs = &patch, .verb_count = 1};
  code = self->api->declare_right(call, &right);
  if (code != DAVIT_OK) return code;

  const davit_controller_spec spec = {
      .struct_size = sizeof spec, .name = DAVIT_STR("cstamp"), .context = self, .reconcile = reconcile};
  davit_controller* controller = NULL;
  code = controllers->declare(call, &spec, &controller);
  if (code != DAVIT_OK) return code;

  const davit_trigger trigger = {
      .struct_size = sizeof trigger, .mapping = DAVIT_MAP_SELF, .cache = self->maps};
  return controllers->add_trigger(call, controller, &trigger);
}

static davit_code create(const davit_host* host, davit_call* call, davit_str config, void** instance) {
  (void)config;
  Stamp* self = calloc(1, sizeof *self);
  if (!self) return host->fail(call, DAVIT_FAILED, (davit_str)DAVIT_STR("out of memory"));

  /* Every host of this ABI version has these extensions. */
  self->api = host->extension((davit_str)DAVIT_STR(DAVIT_EXT_API));
  self->caches = host->extension((davit_str)DAVIT_STR(DAVIT_EXT_CACHE));
  self->objects = host->extension((davit_str)DAVIT_STR(DAVIT_EXT_OBJECT));
  davit_code code = declare(self, host->extension((davit_str)DAVIT_STR(DAVIT_EXT_CONTROLLER)), call);
#ifdef DAVIT_EXT_PLAN
  /* Release 1.0 lacks this extension, in its headers and in its host. */
  const davit_plan_ext* plans = host->extension((davit_str)DAVIT_STR(DAVIT_EXT_PLAN));
  if (code == DAVIT_OK && plans) code = plans->declare_support(call);
#endif
  if (code != DAVIT_OK) {
    free(self);
    return code;
  }
  *instance = self;
  return DAVIT_OK;
}

const davit_plugin davit_plugin_entry = {.struct_size = sizeof(davit_plugin),
                                         .abi_major = DAVIT_ABI_MAJOR,
                                         .abi_minor = 0, /* the oldest that the plugin needs */
                                         .name = DAVIT_STR("cstamp"),
                                         .version = DAVIT_STR("1.0.0"),
                                         .description = DAVIT_STR("Labels every ConfigMap, in plain C"),
                                         .create = create,
                                         .destroy = free};
