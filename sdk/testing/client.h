/* What the testing library borrows from the host, through a shared library: its API client and its YAML
 * reader. So a test needs neither Boost nor OpenSSL, and may be built by any compiler. The two are installed
 * together, and this is no public interface. */
#ifndef DAVIT_TESTING_CLIENT_H
#define DAVIT_TESTING_CLIENT_H

#include <davit/abi/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct davit_test_client davit_test_client;

/* The caller frees both strings. */
typedef struct davit_test_reply {
  davit_code code;
  char* text;   /* the result, or the error's message; null for lack of memory */
  char* status; /* after DAVIT_REFUSED, the server's Status; else null */
} davit_test_reply;

/* Gives a JSON array of the documents. */
davit_test_reply davit_test_read_yaml(davit_str yaml);

/* Gives the server's URL. */
davit_test_reply davit_test_connect(davit_str kubeconfig, davit_test_client** client);
void davit_test_disconnect(davit_test_client* client);

/* Gives the body of the answer. `target` may end in a query that is not yet encoded. [any thread] */
davit_test_reply davit_test_send(davit_test_client* client, davit_str method, davit_str target,
                                 davit_str content_type, davit_str body);

#ifdef __cplusplus
}
#endif

#endif
