/* An HTTP GET whose body is read piece by piece, so that it may be of any length. */
#ifndef DAVIT_ABI_DOWNLOAD_H
#define DAVIT_ABI_DOWNLOAD_H

#include <davit/abi/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DAVIT_EXT_DOWNLOAD "davit.download/1"

typedef struct davit_download_request {
  uint32_t struct_size;
  /* How many redirects to follow; one more is a failure, as is one from https to http. With 0, a redirect
   * is an answer like any other. */
  uint32_t max_redirects;
  /* An http or https URL, already encoded. HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply. */
  davit_str url;
  /* Not yet encoded. */
  const davit_pair* query;
  size_t query_count;
  /* Authorization and Cookie go to no other scheme, host or port than those of `url`. */
  const davit_pair* headers;
  size_t header_count;
  /* The certificates to trust, in PEM. Empty: the system's roots. */
  davit_str authorities;
  /* Nonzero: trust the system's roots as well as `authorities`. */
  uint32_t with_system_roots;
  /* The longest wait for the headers, and then for each piece of the body. Default 60 seconds. */
  int64_t timeout_ms;
} davit_download_request;

/* A response whose body is still arriving. It is for one thread at a time. */
typedef struct davit_download davit_download;

/* Its strings are borrowed until the download is closed. */
typedef struct davit_download_head {
  uint32_t struct_size; /* set by the caller */
  int32_t http_status;
  /* In their order on the wire, with names in lower case. */
  const davit_pair* headers;
  size_t header_count;
} davit_download_head;

typedef struct davit_download_ext {
  uint32_t struct_size;

  /* Returns when the headers have come. Any status is a success. Fails with DAVIT_UNREACHABLE if no answer
   * comes. [blocking] [the caller closes `download`] */
  davit_code (*open)(davit_call* call, const davit_download_request* request, davit_download** download,
                     davit_download_head* head);

  /* Gives the next bytes, or none at the end. A body that is cut short is a failure.
   * [blocking] [`bytes`, which need not be text, is borrowed until the next read or the close] */
  davit_code (*read)(davit_call* call, davit_download* download, davit_str* bytes);

  /* Drops the connection, and whatever has not been read. Accepts null. [any] */
  void (*close)(davit_download* download);
} davit_download_ext;

#ifdef __cplusplus
}
#endif

#endif
