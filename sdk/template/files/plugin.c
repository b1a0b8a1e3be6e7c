/* For each Greeting, keeps a ConfigMap of the same name. <davit/abi/core.h> has the rules of the ABI. */

#include "embedded.h"
#include "json.h"

#include <davit/abi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STR(literal) ((davit_str)DAVIT_STR(literal))
/* The arguments for "%.*s". */
#define TEXT(str) (int)(str).len, (str).ptr

/* The schemas limit both parts of a message, so that it fits even if every character is escaped. */
enum { MESSAGE_SIZE = 4096, BODY_SIZE = 8192 };

typedef struct {
  const davit_host* host;
  const davit_api_ext* api;
  const davit_cache_ext* caches;
  const davit_object_ext* objects;
  davit_cache* greetings;
  davit_cache* maps;
  char salutation[MESSAGE_SIZE / 4];
} Plugin;

static const davit_kind greeting_kind = {DAVIT_STR("@name@.example.com/v1"), DAVIT_STR("Greeting"),
                                         DAVIT_STR("greetings"), 0};
static const davit_kind map_kind = {DAVIT_STR("v1"), DAVIT_STR("ConfigMap"), DAVIT_STR("configmaps"), 0};

static int equals(davit_str a, davit_str b) {
  return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

/* Returns the JSON of object[section][key]. */
static davit_str value_at(const Plugin* self, const davit_object* object, const char* section,
                          const char* key) {
  return json_member(json_member(self->objects->field(object, DAVIT_FIELD_JSON), section), key);
}

/* `length` is what snprintf returned for `body`. */
static davit_code send_body(const Plugin* self, davit_call* call, davit_request request, const char* body,
                            int length) {
  if (length < 0 || length >= BODY_SIZE) return self->host->fail(call, DAVIT_INVALID, STR("it is too long"));
  request.struct_size = sizeof request;
  request.body = (davit_str){body, (size_t)length};
  return self->api->send(call, &request, NULL);
}

static davit_code write_map(const Plugin* self, davit_call* call, const davit_key* key,
                            const davit_object* greeting, const davit_object* map, davit_str message) {
  const davit_str uid = self->objects->field(greeting, DAVIT_FIELD_UID);
  if (map && !equals(self->objects->field(map, DAVIT_FIELD_OWNER_UID), uid)) {
    return self->host->fail(call, DAVIT_FAILED,
                            STR("a ConfigMap of this name exists, and is not this Greeting's"));
  }
  if (map && equals(value_at(self, map, "data", "message"), message)) return DAVIT_OK;

  char body[BODY_SIZE];
  davit_request request = {
      .api_version = map_kind.api_version, .kind = map_kind.kind, .ns = key->ns, .name = key->name};
  if (map) {
    /* With the UID, the patch cannot reach a later ConfigMap of the same name. */
    const davit_str map_uid = self->objects->field(map, DAVIT_FIELD_UID);
    request.verb = DAVIT_VERB_MERGE_PATCH;
    return send_body(
        self, call, request, body,
        snprintf(body, sizeof body, "{\"metadata\":{\"uid\":\"%.*s\"},\"data\":{\"message\":%.*s}}",
                 TEXT(map_uid), TEXT(message)));
  }
  /* Names and UIDs need no escaping. */
  request.verb = DAVIT_VERB_CREATE;
  return send_body(
      self, call, request, body,
      snprintf(body, sizeof body,
               "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"data\":{\"message\":%.*s},"
               "\"metadata\":{\"name\":\"%.*s\",\"ownerReferences\":[{\"apiVersion\":\"%.*s\","
               "\"kind\":\"Greeting\",\"name\":\"%.*s\",\"uid\":\"%.*s\",\"controller\":true,"
               "\"blockOwnerDeletion\":true}]}}",
               TEXT(message), TEXT(key->name), TEXT(greeting_kind.api_version), TEXT(key->name), TEXT(uid)));
}

static davit_code write_status(const Plugin* self, davit_call* call, const davit_key* key,
                               const davit_object* greeting, davit_str message) {
  const davit_str generation = value_at(self, greeting, "metadata", "generation");
  if (equals(value_at(self, greeting, "status", "message"), message) &&
      equals(value_at(self, greeting, "status", "observedGeneration"), generation)) {
    return DAVIT_OK;
  }
  char body[BODY_SIZE];
  const davit_request request = {.verb = DAVIT_VERB_MERGE_PATCH,
                                 .api_version = greeting_kind.api_version,
                                 .kind = greeting_kind.kind,
                                 .ns = key->ns,
                                 .name = key->name,
                                 .subresource = DAVIT_STR("status")};
  return send_body(self, call, request, body,
                   snprintf(body, sizeof body, "{\"status\":{\"message\":%.*s,\"observedGeneration\":%.*s}}",
                            TEXT(message), TEXT(generation)));
}

static davit_code converge(const Plugin* self, davit_call* call, const davit_key* key,
                           const davit_object* greeting) {
  char text[MESSAGE_SIZE];
  const davit_str who = json_inside(value_at(self, greeting, "spec", "who"));
  const int length = snprintf(text, sizeof text, "\"%s, %.*s!\"", self->salutation, TEXT(who));
  if (length < 0 || length >= MESSAGE_SIZE)
    return self->host->fail(call, DAVIT_INVALID, STR("it is too long"));
  const davit_str message = {text, (size_t)length};

  const davit_object* map = NULL;
  davit_code code = self->caches->get(call, self->maps, key->ns, key->name, &map);
  if (code == DAVIT_OK) code = write_map(self, call, key, greeting, map, message);
  self->objects->release(map);
  return code == DAVIT_OK ? write_status(self, call, key, greeting, message) : code;
}

/* A reconcile gets a key and no event, and works from the current state. A failure is retried. */
static davit_code reconcile(void* context, davit_call* call, const davit_key* key, davit_outcome* outcome) {
  (void)outcome;
  const Plugin* self = context;
  const davit_object* greeting = NULL;
  davit_code code = self->caches->get(call, self->greetings, key->ns, key->name, &greeting);
  /* Kubernetes deletes the ConfigMap with its owner. */
  if (greeting && self->objects->field(greeting, DAVIT_FIELD_DELETION_TIMESTAMP).len == 0)
    code = converge(self, call, key, greeting);
  self->objects->release(greeting);
  return code;
}

static davit_code declare_crd(const Plugin* self, davit_call* call) {
  const davit_yaml_ext* yaml = self->host->extension(STR(DAVIT_EXT_YAML));
  davit_str documents;
  const davit_code code = yaml->to_json(call, STR(EMBEDDED_CRD_YAML), STR("crd.yaml"), &documents);
  /* The one document is all that lies between the array's brackets. */
  return code == DAVIT_OK ? self->api->declare_crd(call, (davit_str){documents.ptr + 1, documents.len - 2})
                          : code;
}

/* A cache includes the RBAC rules to read its kind. Any other request must be declared here. */
static davit_code declare_rights(const Plugin* self, davit_call* call) {
  const davit_str verbs[] = {DAVIT_STR("create"), DAVIT_STR("patch"), DAVIT_STR("update")};
  const davit_right rights[] = {
      {sizeof(davit_right), map_kind, .verbs = &verbs[0], .verb_count = 2},
      {sizeof(davit_right), greeting_kind, DAVIT_STR("status"), .verbs = &verbs[1], .verb_count = 1},
      {sizeof(davit_right), greeting_kind, DAVIT_STR("finalizers"), .verbs = &verbs[2], .verb_count = 1}};
  davit_code code = DAVIT_OK;
  for (size_t i = 0; code == DAVIT_OK && i < sizeof rights / sizeof *rights; ++i)
    code = self->api->declare_right(call, &rights[i]);
  return code;
}

static davit_code declare_controller(Plugin* self, davit_call* call) {
  const davit_controller_ext* controllers = self->host->extension(STR(DAVIT_EXT_CONTROLLER));
  const davit_cache_spec greetings = {.struct_size = sizeof greetings, .kind = greeting_kind};
  const davit_cache_spec maps = {.struct_size = sizeof maps, .kind = map_kind};
  const davit_controller_spec spec = {
      .struct_size = sizeof spec, .name = DAVIT_STR("@name@"), .context = self, .reconcile = reconcile};
  davit_controller* controller = NULL;
  davit_code code = self->caches->declare(call, &greetings, &self->greetings);
  if (code == DAVIT_OK) code = self->caches->declare(call, &maps, &self->maps);
  if (code == DAVIT_OK) code = controllers->declare(call, &spec, &controller);

  const davit_trigger own = {.struct_size = sizeof own, .mapping = DAVIT_MAP_SELF, .cache = self->greetings};
  const davit_trigger owned = {
      .struct_size = sizeof owned, .mapping = DAVIT_MAP_OWNER, .cache = self->maps, .owner = greeting_kind};
  if (code == DAVIT_OK) code = controllers->add_trigger(call, controller, &own);
  if (code == DAVIT_OK) code = controllers->add_trigger(call, controller, &owned);
  return code;
}

/* Declares what the plugin does. It must do no I/O, because `davit check` runs it with no cluster. */
static davit_code create(const davit_host* host, davit_call* call, davit_str config, void** instance) {
  Plugin* self = calloc(1, sizeof *self);
  if (!self) return host->fail(call, DAVIT_FAILED, STR("out of memory"));
  self->host = host;
  self->api = host->extension(STR(DAVIT_EXT_API));
  self->caches = host->extension(STR(DAVIT_EXT_CACHE));
  self->objects = host->extension(STR(DAVIT_EXT_OBJECT));
  const davit_str salutation = json_inside(json_member(config, "salutation"));
  (void)snprintf(self->salutation, sizeof self->salutation, "%.*s", TEXT(salutation));

  davit_code code = declare_crd(self, call);
  if (code == DAVIT_OK) code = declare_rights(self, call);
  if (code == DAVIT_OK) code = declare_controller(self, call);
  /* The plugin changes nothing outside the API, so `davit plan` may run it. An older host makes no plans. */
  const davit_plan_ext* plans = host->extension(STR(DAVIT_EXT_PLAN));
  if (code == DAVIT_OK && plans) code = plans->declare_support(call);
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
                                         .name = DAVIT_STR("@name@"),
                                         .version = DAVIT_STR("0.1.0"),
                                         .description = DAVIT_STR("Keeps a ConfigMap for each Greeting"),
                                         .config_schema = DAVIT_STR(EMBEDDED_SETTINGS_YAML),
                                         .create = create,
                                         .destroy = free};
