#pragma once

#include "net/client.hpp"

#include <memory>
#include <stop_token>

namespace davit::net {

/// The TLS settings that a connection is made with.
struct TlsState {
  /// This is null if neither the server nor the proxy is https.
  std::shared_ptr<const TlsContext> context;
  /// A stop is requested when the client certificate is replaced.
  std::stop_token identity;
};

/// The connections that carry a client's `AsyncStream`s, and the one thread that reads them all. That thread
/// starts with the first stream, and ends when the pool and all of its streams have been destroyed. This
/// class is thread-safe.
class StreamPool {
 public:
  StreamPool(Url server, ClientOptions options);
  ~StreamPool();

  /// See `Client::open_async`. A connection is shared only if it was made with the same `tls`.
  std::unique_ptr<AsyncStream> open(const Request& request, const TlsState& tls,
                                    const os::CancelScope& scope);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace davit::net
