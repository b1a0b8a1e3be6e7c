#include "api/client.hpp"

#include "api/credentials.hpp"
#include "api/response.hpp"
#include "api/write_limiter.hpp"
#include "net/client.hpp"
#include "net/proxy.hpp"
#include "net/socket.hpp"
#include "telemetry/log.hpp"

#include <davit/text.hpp>

#include <mutex>
#include <type_traits>
#include <unordered_set>

namespace davit::api {
namespace {

constexpr int max_retries = 10;
constexpr std::size_t max_error_body_bytes = std::size_t{4} << 20U;
constexpr std::size_t max_remembered_warnings = 1024;

#if defined(__x86_64__)
constexpr std::string_view architecture = "amd64";
#elif defined(__aarch64__)
constexpr std::string_view architecture = "arm64";
#else
constexpr std::string_view architecture = DAVIT_PROCESSOR;
#endif

net::Url parse_server(const std::string& text) {
  try {
    net::Url url = net::parse_url(text);
    url.path.erase(url.path.find_last_not_of('/') + 1);
    return url;
  } catch (const Error& error) {
    throw error.within("the API server's address");
  }
}

/// Drops the credentials unless the server is https, since anyone on the network path could read them.
Cluster without_exposed_credentials(Cluster cluster, const net::Url& server) {
  if (server.scheme == "https") return cluster;
  return {.certificate_authority = std::move(cluster.certificate_authority),
          .insecure_skip_tls_verify = cluster.insecure_skip_tls_verify};
}

net::ClientOptions transport_options(const Cluster& cluster, net::TlsOptions tls) {
  net::ClientOptions options{.tls = std::move(tls),
                             .server_name = cluster.tls_server_name,
                             .http2 = {.enabled = !cluster.disable_http2}};
  if (!cluster.proxy_url.empty()) options.proxy = net::parse_proxy_url(cluster.proxy_url);
  return options;
}

net::Fields identity_headers(const Impersonation& as) {
  net::Fields headers{{"User-Agent", concat("davit/" DAVIT_VERSION " (linux/", architecture, ")")}};
  if (as.user.empty()) {
    if (as.uid.empty() && as.groups.empty() && as.extra.empty()) return headers;
    throw Error(Code::Invalid, "a UID, groups or extra fields cannot be impersonated without a user");
  }
  headers.emplace_back("Impersonate-User", as.user);
  if (!as.uid.empty()) headers.emplace_back("Impersonate-Uid", as.uid);
  for (const std::string& group : as.groups) headers.emplace_back("Impersonate-Group", group);
  for (const auto& [key, values] : as.extra) {
    for (const std::string& value : values) {
      headers.emplace_back("Impersonate-Extra-" + net::encode_component(key), value);
    }
  }
  for (const auto& [name, value] : headers) net::check_header(name, value);
  return headers;
}

std::string describe(const Request& request) {
  return concat(method_name(request.method), " ", request.path);
}

/// Returns whether sending the request twice has the effect of sending it once. A second create with
/// `generateName` makes a second object, and a second JSON Patch can add or remove a second item of an array.
bool is_idempotent(const Request& request) {
  return request.method != Method::Post && request.content_type != "application/json-patch+json";
}

AdaptiveLimit::Outcome outcome_of(const net::Response& response) {
  using enum AdaptiveLimit::Outcome;
  if (response.status / 100 == 2) return Succeeded;
  return is_throttled(response) ? Throttled : Failed;
}

/// Sleeps before a retry. Returns false at once if the retry would be past the deadline.
bool pause(os::Duration wait, const os::CancelScope& scope) {
  if (wait >= scope.deadline() - os::Clock::now()) return false;
  if (!scope.sleep(wait)) scope.check();
  return true;
}

class ArrivingBody final : public Stream {
 public:
  ArrivingBody(net::Stream& body, const os::CancelScope& scope) : body_(body), scope_(scope) {}

  std::string_view read() override { return body_.read(scope_); }

 private:
  net::Stream& body_;
  const os::CancelScope& scope_;
};

class WatchBody final : public Watch {
 public:
  WatchBody(std::unique_ptr<net::AsyncStream> body, std::string request, os::CancelScope scope)
      : body_(std::move(body)), request_(std::move(request)), scope_(std::move(scope)) {}

  std::string_view read() override {
    return naming_request([&] { return body_->read(scope_); });
  }

  std::optional<std::string> try_read(std::function<void()> on_readable) override {
    return naming_request([&] { return body_->try_read(std::move(on_readable)); });
  }

 private:
  template <class Read>
  std::invoke_result_t<Read> naming_request(Read read_body) const {
    try {
      return read_body();
    } catch (const Error& error) {
      throw error.within(request_);
    }
  }

  const std::unique_ptr<net::AsyncStream> body_;
  const std::string request_;
  const os::CancelScope scope_;
};

}  // namespace

class Client::Impl {
 public:
  Impl(Cluster cluster, ClientOptions options)
      : cluster_(std::move(cluster)),
        options_(std::move(options)),
        server_(parse_server(cluster_.server)),
        authority_(server_.authority()),
        identity_headers_(identity_headers(cluster_.impersonation)),
        credentials_(without_exposed_credentials(cluster_, server_), options_.reload_interval,
                     [this](const net::TlsOptions& tls) { http_.set_tls(tls); }),
        http_(server_, transport_options(cluster_, credentials_.tls())),
        limiter_(options_.max_writes_in_flight) {}

  std::string send(const Request& request, const os::CancelScope& caller) {
    const os::CancelScope scope = caller.within(options_.request_timeout);
    return perform(request, scope, [&](const net::Request& wire) { return http_.send(wire, scope); }).body;
  }

  void send(const Request& request, const os::CancelScope& caller,
            const std::function<void(Stream&)>& read_body) {
    const os::CancelScope scope = caller.within(options_.request_timeout);
    perform(request, scope, [&](const net::Request& wire) {
      return http_.send(wire, scope, [&](net::Stream& bytes) {
        ArrivingBody body(bytes, scope);
        read_body(body);
      });
    });
  }

  std::unique_ptr<Watch> open(const Request& request, const os::CancelScope& scope) {
    std::unique_ptr<net::AsyncStream> body;
    perform(request, scope, [&](const net::Request& wire) {
      body = http_.open_async(wire, scope);
      net::Response response = body->head();
      if (response.status / 100 != 2) {
        response.body = std::exchange(body, nullptr)
                            ->read_all(max_error_body_bytes, scope.within(options_.request_timeout));
      }
      return response;
    });
    return std::make_unique<WatchBody>(std::move(body), describe(request), scope);
  }

  [[nodiscard]] const WriteLimiter& limiter() const { return limiter_; }
  [[nodiscard]] const std::string& authority() const { return authority_; }

 private:
  using Transport = std::function<net::Response(const net::Request&)>;

  /// What has happened in the attempts at one request so far.
  struct RetryState {
    int retries = 0;
    bool refreshed = false;
    /// True once a write has got a 5xx, which does not prove that the write had no effect.
    bool may_have_happened = false;
  };

  net::Response perform(const Request& request, const os::CancelScope& scope, const Transport& transport) {
    RetryState retry_state;
    try {
      return send_with_retries(request, scope, transport, retry_state);
    } catch (const Error& error) {
      const Code code = error.code();
      if (retry_state.may_have_happened &&
          (code == Code::Unreachable || code == Code::TimedOut || code == Code::Cancelled)) {
        throw Error(Code::OutcomeUnknown,
                    concat(describe(request), ": an earlier attempt may have taken effect: ", error.what()));
      }
      throw error.within(describe(request));
    }
  }

  net::Response send_with_retries(const Request& request, const os::CancelScope& scope,
                                  const Transport& transport, RetryState& retry_state) {
    const auto retry_after = [&](os::Duration wait) {
      return retry_state.retries++ < max_retries && pause(wait, scope);
    };
    scope.check();
    for (auto credential = credentials_.current(scope);;) {
      net::Response response;
      try {
        response = attempt(request, *credential, scope, transport);
      } catch (const net::ConnectionLost&) {
        // A retry is safe, because a write that may have arrived throws `Code::OutcomeUnknown` instead.
        if (!retry_after(options_.retry_pause)) throw;
        credential = credentials_.current(scope);
        continue;
      }
      report_warnings(request, response.headers);
      if (response.status / 100 == 2) return response;

      if (response.status == 401 && !std::exchange(retry_state.refreshed, true)) {
        const auto rejected = std::exchange(credential, credentials_.refresh(*credential, scope));
        if (!credential->same_identity(*rejected)) continue;
      }
      retry_state.may_have_happened |= request.method != Method::Get && response.status >= 500;
      Error error = error_from_response(request.method, response);
      if (retry_state.may_have_happened && !is_idempotent(request)) throw std::move(error);
      const auto wait = retry_wait(response, error, options_.retry_pause);
      if (!wait || !retry_after(*wait)) throw std::move(error);
      credential = credentials_.current(scope);
    }
  }

  /// Sends the request once. A write holds its slot in the limiter only during this call, and not while it
  /// waits to be retried.
  net::Response attempt(const Request& request, const Credential& credential, const os::CancelScope& scope,
                        const Transport& transport) {
    net::Request wire = prepare(request, credential);
    WriteLimiter::Slot slot;
    bool vetoed = false;
    if (request.method != Method::Get) {
      slot = limiter_.enter(request.flow, request.priority, scope);
      // Connecting can take many seconds, so `before_write` runs only after that, just before sending.
      wire.before_send = [&] {
        vetoed = true;
        if (options_.before_write) options_.before_write();
        if (request.before_send) request.before_send();
        vetoed = false;
        slot.note_sent(concat(wire.method, " ", request.resource));
      };
    }

    net::Response response;
    try {
      response = transport(wire);
    } catch (const Error&) {
      if (options_.on_attempt && !vetoed) options_.on_attempt(wire.method, 0);
      throw;
    }
    if (options_.on_attempt) options_.on_attempt(wire.method, response.status);
    slot.note_outcome(outcome_of(response));
    return response;
  }

  [[nodiscard]] net::Request prepare(const Request& request, const Credential& credential) const {
    if (!request.path.starts_with('/')) throw Error(Code::Invalid, "the path must begin with \"/\"");
    net::Request wire{
        .method = method_name(request.method), .target = server_.path + request.path, .body = request.body};
    net::append_query(wire.target, request.query);
    wire.headers.reserve(identity_headers_.size() + 3);
    wire.headers.assign(identity_headers_.begin(), identity_headers_.end());
    wire.headers.emplace_back("Accept", request.accept);
    if (!request.body.empty()) wire.headers.emplace_back("Content-Type", request.content_type);
    if (!credential.authorization.empty())
      wire.headers.emplace_back("Authorization", credential.authorization);
    return wire;
  }

  void report_warnings(const Request& request, const net::Fields& headers) {
    for (const auto& [name, value] : headers) {
      if (!net::same_header(name, "Warning")) continue;
      for (const std::string& text : parse_warnings(value)) {
        if (request.on_field_warning && is_field_warning(text)) {
          request.on_field_warning(text);
          continue;
        }
        const std::scoped_lock lock(warnings_mutex_);
        // A warning can name its object, so there may be no end of distinct ones.
        if (warnings_.size() > max_remembered_warnings) warnings_.clear();
        if (warnings_.insert(std::hash<std::string>()(text)).second) {
          log::warning("the API server sent a warning", {{"warning", text}});
        }
      }
    }
  }

  const Cluster cluster_;
  const ClientOptions options_;
  const net::Url server_;
  const std::string authority_;
  const net::Fields identity_headers_;
  Credentials credentials_;
  net::Client http_;
  WriteLimiter limiter_;

  std::mutex warnings_mutex_;
  std::unordered_set<std::size_t> warnings_;
};

Client::Client(Cluster cluster, ClientOptions options)
    : impl_(std::make_unique<Impl>(std::move(cluster), std::move(options))) {}

Client::~Client() = default;

std::string Client::send(const Request& request, const os::CancelScope& scope) {
  return impl_->send(request, scope);
}

void Client::send(const Request& request, const os::CancelScope& scope,
                  const std::function<void(Stream&)>& read_body) {
  impl_->send(request, scope, read_body);
}

std::unique_ptr<Watch> Client::open(const Request& request, const os::CancelScope& scope) {
  return impl_->open(request, scope);
}

const WriteLimiter& Client::write_limiter() const {
  return impl_->limiter();
}

const std::string& Client::authority() const {
  return impl_->authority();
}

}  // namespace davit::api
