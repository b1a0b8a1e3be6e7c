#pragma once

#include <davit/json.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/time.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace davit::test {

struct OfflineOptions {
  /// This is merged over `{version: 1}`. Plugins are also looked for beside the test program.
  Json config = Json::object();
};

/// Runs plugins in the test's own process with no cluster, as `davit plan --offline` does. It is not an API
/// server: the SDK's documentation lists what it does not check.
///
///     OfflineCluster cluster({.config = yaml("plugins: {stamp: {}}")});
///     cluster.apply_yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
///     cluster.settle();
///     EXPECT_THAT(cluster.get("/api/v1/namespaces/default/configmaps/a"),
///                 includes(yaml("metadata: {labels: {seen: 'true'}}")));
///
/// Reconciles run only inside `settle` and `advance`, one at a time. `Context::is_plan` is true, so a plugin
/// that checks it leaves the machine's files and sockets alone. Only one of these may exist at a time, and
/// only one thread may use it. If the test has failed by the time it is destroyed, it prints `errors()`.
class OfflineCluster {
 public:
  /// A request of `davit::http`, of a `Download`, or of `Context::get_all` for a URL.
  struct HttpRequest {
    std::string method;
    std::string url;
    /// The names are in lower case. The values of a repeated header are joined by ", ".
    std::map<std::string, std::string> headers;
    std::string body;
  };

  struct HttpResponse {
    /// With 0, the request has arrived and gets no response. That is `Code::Unreachable` for a GET or HEAD,
    /// and otherwise `Code::OutcomeUnknown`.
    int status = 0;
    std::string body;
    std::map<std::string, std::string> headers;
  };

  /// Loads and starts the plugins. Throws `Error` if the config is invalid, or a setup or start fails.
  explicit OfflineCluster(const OfflineOptions& options);
  ~OfflineCluster();

  // These are as in `ControlPlane`, and pass through the plugins' webhooks and the CRDs' schemas. Namespaces
  // need not be created. The plugins' Events can be listed at "/api/v1/events".

  Json get(std::string_view path);
  /// The path may have the query parameters `labelSelector` and `fieldSelector`.
  Json::Array list(std::string_view path);
  Json patch(std::string_view path, const Json& patch);
  void remove(std::string_view path, const Json& options = Json::object());
  Json apply(const Json& object, std::string_view ns = "default");
  std::vector<Json> apply_yaml(std::string_view text, std::string_view ns = "default");

  /// Reconciles until no key is due, without moving the clock. A conflict is retried at once. Any other
  /// failure waits for its backoff, and is in `errors()` meanwhile. Throws `Error`, naming the keys, if some
  /// are still due after 100 rounds.
  void settle();
  /// Settles, and moves the clock forward. It stops at each timer and each retry on the way, and settles.
  void advance(std::chrono::milliseconds duration);
  /// Returns what `davit::now` returns in the plugins. It starts at the real time, and moves only in
  /// `advance`.
  [[nodiscard]] Time now() const;
  /// Replaces each plugin with a new instance, which has lost its timers and all that it kept in memory.
  void restart();

  /// Sets the function that responds to the plugins' HTTP requests, which are never sent. It may throw an
  /// `Error` for the plugin to get. Until one is set, each request fails with `Code::Unreachable`.
  void on_http(std::function<HttpResponse(const HttpRequest&)> respond);
  /// Returns the plugins' HTTP requests so far, oldest first.
  [[nodiscard]] std::vector<HttpRequest> http_requests() const;

  /// Returns the plugins' requests for objects so far, oldest first. Those of caches and Events are left out.
  [[nodiscard]] std::vector<Audited> requests() const;
  /// Returns how many of `requests()` were writes to a resource such as "pods" or "pods/status", including
  /// failed ones.
  [[nodiscard]] std::ptrdiff_t writes_to(std::string_view resource) const;
  /// Returns "CONTROLLER KEY: MESSAGE" for each key whose latest reconcile has failed.
  [[nodiscard]] std::vector<std::string> errors() const;
  /// Returns what the plugins have passed to `Context::report_effect`, oldest first.
  [[nodiscard]] std::vector<std::string> effects() const;

 private:
  struct State;

  [[nodiscard]] Json ask(std::string_view command, const Json& arguments = {}) const;

  std::unique_ptr<State> state_;
};

std::ostream& operator<<(std::ostream& stream, const OfflineCluster::HttpRequest& request);

}  // namespace davit::test
