/* The parts of the host that the testing library uses, through a shared library: its API client, its YAML
 * reader, an HTTP proxy, and what runs plugins with no cluster. A test therefore needs neither Boost nor
 * OpenSSL, and may be built by any compiler. This is not a public interface: the two libraries are installed
 * together. */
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

/* Returns a JSON array of the documents. */
davit_test_reply davit_test_read_yaml(davit_str yaml);

/* Returns the API server's URL. */
davit_test_reply davit_test_connect(davit_str kubeconfig, davit_test_client** client);
void davit_test_disconnect(davit_test_client* client);

/* Returns the body of the response. `target` may end in a query that is not percent-encoded yet. [any
 * thread] */
davit_test_reply davit_test_send(davit_test_client* client, davit_str method, davit_str target,
                                 davit_str content_type, davit_str body);

/* A proxy on loopback that takes plain HTTP from a host, and passes it on to the API server. */
typedef struct davit_test_proxy davit_test_proxy;
/* One request to the proxy. It is valid until the davit_test_serve_fn that receives it returns. */
typedef struct davit_test_exchange davit_test_exchange;

/* Decides what happens to a request. If it sends no response, the connection is closed.
 * [the connection's thread] [concurrent] */
typedef void (*davit_test_serve_fn)(void* context, davit_test_exchange* exchange, davit_str method,
                                    davit_str path, uint32_t is_watch);

/* Returns the proxy's URL. The proxy impersonates `user`. */
davit_test_reply davit_test_start_proxy(davit_str kubeconfig, davit_str user, davit_test_serve_fn serve,
                                        void* context, davit_test_proxy** proxy);
/* Closes every connection, and waits for the calls of `serve`. */
void davit_test_stop_proxy(davit_test_proxy* proxy);

/* Sends the request to the API server and returns the body of its response. Nothing is sent to the host
 * yet. */
davit_test_reply davit_test_forward(davit_test_exchange* exchange);
void davit_test_answer(davit_test_exchange* exchange, int32_t status, davit_str content_type, davit_str body);
/* Opens the watch at the API server. Nothing is sent to the host yet. */
davit_test_reply davit_test_open_watch(davit_test_exchange* exchange);
/* Passes an open watch on until it ends. `before_bytes` is called before each piece, and may block. */
void davit_test_relay_watch(davit_test_exchange* exchange, void (*before_bytes)(void* context),
                            void* context);
/* Breaks the exchange's connections to the host and to the API server. [any thread] */
void davit_test_cut(davit_test_exchange* exchange);

/* Plugins that run in this process, with no cluster. */
typedef struct davit_test_offline davit_test_offline;

/* Gets a plugin's HTTP request, and returns the response or an error. Both are JSON, with the body in base64.
 * [any thread] [concurrent] */
typedef davit_test_reply (*davit_test_http_fn)(void* context, davit_str request);

davit_test_reply davit_test_start_offline(davit_str config_file, davit_test_http_fn respond, void* context,
                                          davit_test_offline** offline);
void davit_test_stop_offline(davit_test_offline* offline);
/* Runs one of the commands that host/testing/offline.cpp lists. The arguments and the result are JSON. */
davit_test_reply davit_test_ask_offline(davit_test_offline* offline, davit_str command, davit_str arguments);

#ifdef __cplusplus
}
#endif

#endif
