/* Admission and conversion webhooks. The host serves and registers them, on every replica, and calls
 * them before any cache is filled. */
#ifndef DAVIT_ABI_ADMISSION_H
#define DAVIT_ABI_ADMISSION_H

#include <davit/abi/object.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DAVIT_EXT_ADMISSION "davit.admission/1"

/* An AdmissionRequest. Its strings are borrowed until the callback returns. */
typedef struct davit_review {
  uint32_t struct_size;
  /* Nonzero: the host makes this call's writes dry runs too, and drops its events. */
  uint32_t dry_run;
  davit_str operation; /* CREATE, UPDATE, DELETE or CONNECT */
  davit_str ns;
  davit_str name; /* empty under generateName */
  davit_str subresource;
  /* As JSON, exactly as received. A delete has no `object`, and a create no `old_object`. */
  davit_str request;
  davit_str object;
  davit_str old_object;
} davit_review;

typedef struct davit_webhook_spec {
  uint32_t struct_size;
  /* Nonzero: it may patch. Mutating webhooks are called in the order in which they are declared. */
  uint32_t mutating;
  /* Unique in the host, with at least three parts, as in "labels.example.com". */
  davit_str name;
  /* Default: "/" and the name. */
  davit_str path;
  /* A JSON object with these members of a Mutating- or ValidatingWebhook: `rules`, and any of
   * `failurePolicy`, `matchConditions`, `matchPolicy`, `namespaceSelector`, `objectSelector`,
   * `reinvocationPolicy`, `sideEffects` and `timeoutSeconds`. */
  davit_str settings;
  void* context;
  /* Allows the request by returning DAVIT_OK without a call of `deny`. A failure, or overrunning the
   * deadline, rejects the request; or under `failurePolicy: Ignore` lets it pass with a warning.
   * [a thread of the plugin's webhooks] [concurrent] */
  davit_code (*review)(void* context, davit_call* call, const davit_review* review);
} davit_webhook_spec;

typedef struct davit_conversion_spec {
  uint32_t struct_size;
  /* Names the CRD. Its version does not matter. */
  davit_kind kind;
  void* context;
  /* Passes `object` at `api_version` to davit_admission_ext.converted. Of the metadata, only labels and
   * annotations may change. It must depend on its arguments alone, and may not block. A failure fails
   * the whole batch. [a thread for conversions] [concurrent] */
  davit_code (*convert)(void* context, davit_call* call, davit_str object, davit_str api_version);
} davit_conversion_spec;

typedef struct davit_admission_ext {
  uint32_t struct_size;

  /* Fails for a name, path or settings that the API server would refuse. [setup] */
  davit_code (*declare_webhook)(davit_call* call, const davit_webhook_spec* spec);
  /* Has the host serve the conversion, and point the CRD at it. [setup] */
  davit_code (*declare_conversion)(davit_call* call, const davit_conversion_spec* spec);

  /* Rejects the request. An `http_code` of 0 is 403. [inside davit_webhook_spec.review] */
  davit_code (*deny)(davit_call* call, int32_t http_code, davit_str message);
  /* Sets the JSON Patch of a mutating webhook. [inside davit_webhook_spec.review] */
  davit_code (*patch)(davit_call* call, davit_str json_patch);
  /* Shown to the client, cut to 256 bytes. [inside davit_webhook_spec.review] */
  davit_code (*warn)(davit_call* call, davit_str text);

  /* Gives the converted object. [inside davit_conversion_spec.convert] */
  davit_code (*converted)(davit_call* call, davit_str json);
} davit_admission_ext;

#ifdef __cplusplus
}
#endif

#endif
