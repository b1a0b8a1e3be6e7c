/* HTTP GETs, of any server or of raw paths of the API server. */
#ifndef DAVIT_ABI_HTTP_H
#define DAVIT_ABI_HTTP_H

#include <davit/abi/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DAVIT_EXT_HTTP "davit.http/1"

typedef struct davit_http_request {
  uint32_t struct_size;
  /* An http or https URL, already encoded. It is reached with no proxy and no credentials, and a redirect
   * is not followed. Or a path of the API server, such as "/api/v1/nodes/a/proxy/stats/summary", which
   * needs its right and may hold only letters, digits and "/-._~:". */
  davit_str target;
  /* From when the request gets its turn. Default 60 seconds. */
  int64_t timeout_ms;
  /* A longer answer fails. Default 16 MiB for a URL, and 128 MiB for a path. */
  uint64_t max_body_bytes;
} davit_http_request;

/* Its strings are borrowed until the callback returns. */
typedef struct davit_http_response {
  uint32_t struct_size;
  /* DAVIT_OK for any answer from a URL, and for a 2xx from the API server. */
  davit_code code;
  /* The request's place in the list. */
  size_t index;
  /* 0 if there was no answer. */
  int32_t http_status;
  davit_str body;
  davit_str error;
} davit_http_response;

/* A failure cancels the remaining requests. [the thread that called get_all] */
typedef davit_code (*davit_http_fn)(void* context, davit_call* call, const davit_http_response* response);

typedef struct davit_http_ext {
  uint32_t struct_size;

  /* Calls `on_response` once for each request, as they end, so one that hangs holds up no other. A plugin
   * has at most 32 in flight. It fails only if the call ends or `on_response` fails. [blocking] */
  davit_code (*get_all)(davit_call* call, const davit_http_request* const* requests, size_t count,
                        davit_http_fn on_response, void* context);
} davit_http_ext;

#ifdef __cplusplus
}
#endif

#endif
