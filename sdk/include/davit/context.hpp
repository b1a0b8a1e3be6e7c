#pragma once

#include <davit/abi.h>
#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/key.hpp>
#include <davit/kind.hpp>
#include <davit/object.hpp>
#include <davit/request.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit {

// Handles from `Setup`. They are cheap to copy, and last as long as the plugin's instance.

struct Cache {
  davit_cache* raw = nullptr;
};
struct CacheGroup {
  davit_cache_group* raw = nullptr;
};
struct Index {
  davit_index* raw = nullptr;
};
struct Metric {
  davit_metric* raw = nullptr;
};
struct Controller {
  davit_controller* raw = nullptr;
};

/// A request in flight, for `Context::wait`.
struct Pending {
  davit_pending* raw = nullptr;
};

using Pairs = std::initializer_list<std::pair<std::string_view, std::string_view>>;

struct ListOptions {
  std::string_view ns;  ///< Empty: every namespace.
  std::string_view labels;
  std::string_view fields;
};

/// A kind as the API server serves it.
struct Resource {
  std::string plural;
  bool cluster_scoped = false;
  /// Whether it has the status subresource.
  bool has_status = false;
};

/// What one member of a `CacheGroup` watches.
struct Source {
  std::string api_version;
  std::string kind;
  std::string ns;  ///< Empty: the namespaces that the host is configured for.
};

/// How the watch of a source stands. It has one of the two.
struct Watched {
  /// It lasts until the callback returns.
  std::optional<Cache> cache;
  /// `NoSuchKind`; `Undeclared` or `Refused` if the plugin or the host may not watch it; or `NotSynced` if
  /// it is not filled yet, or no key needs it.
  std::optional<Error> problem;
};

struct HttpRequest {
  /// An http or https URL, which is reached with no proxy and no credentials; or a path of the API server.
  std::string target;
  /// From when the request gets its turn.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  /// A longer answer is a failure.
  std::size_t max_body_bytes = std::size_t{16} << 20U;
};

/// The views last until the function that is given it returns.
struct HttpResponse {
  /// The request's place in the list.
  std::size_t index = 0;
  /// 0 if there was no answer.
  int status = 0;
  std::string_view body;
  /// Empty for any answer from a URL, and for a 2xx from the API server.
  std::string_view error;
};

/// What a callback can ask of the host. It lasts until that callback returns, and is for its thread.
/// Failures are thrown as `Error`; a missing object is no failure.
class Context {
 public:
  explicit Context(davit_call* call) noexcept : call_(call) {}

  /// A context for the same callback, whose writes have that much more priority when they must wait.
  [[nodiscard]] Context with_priority(std::int32_t more) const noexcept {
    Context other = *this;
    other.priority_ += more;
    return other;
  }

  // Cached reads. They see every write of this host that has returned, but a watch can be seconds late with
  // what others wrote, and each cache is late by its own amount. So an object may be stale, and one that
  // seems absent may exist. Never destroy anything on the word of a cache: see `confirm`.

  /// The result may be stale, and an empty one does not prove that the object is gone.
  [[nodiscard]] std::optional<Object> get(Cache cache, const Key& key) const;
  [[nodiscard]] std::vector<Object> list(Cache cache, std::string_view ns = {}) const;
  /// The objects that `owner` controls.
  [[nodiscard]] std::vector<Object> owned_by(Cache cache, const Object& owner) const;
  [[nodiscard]] std::vector<Object> lookup(Index index, std::string_view value) const;

  // Watches that start and stop at run time.

  /// Says which sources the key being reconciled needs, in place of those that it named before. A source is
  /// watched while any key needs it, and the key is reconciled again when its `watched` may have changed.
  void keep_watching(CacheGroup group, const std::vector<Source>& sources);
  [[nodiscard]] Watched watched(CacheGroup group, const Source& source) const;

  // Reads from the server.

  /// Nothing if the kind is not served.
  std::optional<Resource> discover(std::string_view api_version, std::string_view kind);
  std::optional<Object> fetch(const Kind& kind, const Key& key);
  /// Asks the server only if the cache lacks the object or is not filled, as when it was made a moment ago.
  std::optional<Object> get_or_fetch(Cache cache, const Kind& kind, const Key& key);
  std::vector<Object> fetch_all(const Kind& kind, const ListOptions& options = {});
  /// GETs a raw path of the API server, such as "/version".
  std::string fetch_path(std::string_view path);

  // Checks to make before a step that cannot be undone, such as a delete, running something again or
  // releasing a finalizer, when the reason for that step came from a cache. Each costs one GET. If the cache
  // was wrong it throws a conflict, so the reconcile ends there and is retried with no error logged.
  //
  //     if (!ctx.get(parents, key)) {
  //       ctx.confirm_absent(parent_kind, key);
  //       ctx.remove(child);
  //     }

  /// Returns only if the API server still has this very resourceVersion of the object.
  void confirm(const Object& seen);
  /// Returns only if the API server has no object of that name, or does not serve the kind.
  void confirm_absent(const Kind& kind, const Key& key);

  /// GETs them all, up to 32 at a time, and passes on each response as it comes. Redirects are not followed.
  void get_all(const std::vector<HttpRequest>& requests,
               const std::function<void(const HttpResponse&)>& on_response);

  // Writes. Each returns the object as it now is.

  Object create(const Json& object);
  /// Merges `changes` into whatever the object has become, but never into a later one of the same name.
  Object patch(const Object& object, Json changes);
  /// Writes how `edited` differs from `object`: nothing if it does not, and a conflict if the object has
  /// changed meanwhile. A list is always written whole, so the host refuses to save one that came from a
  /// cache which keeps only a part of it. `fetch` the object first in that case.
  Object save(const Object& object, const Json& edited);
  /// The same for the status subresource.
  Object save_status(const Object& object, const Json& status);
  Object add_finalizer(const Object& object, std::string_view finalizer);
  Object remove_finalizer(const Object& object, std::string_view finalizer);
  /// Deletes that very object, unless it is gone or already being deleted.
  void remove(const Object& object);
  /// The same for an object that is deleted because of its own state. If it has changed since it was read,
  /// it stays and a conflict is thrown. This costs no more than `remove`.
  void remove_if_unchanged(const Object& object);

  /// Any request. The result is empty only after a delete that answered with no object.
  std::optional<Object> send(const Request& request);
  /// `send` in two halves, so that many requests can be in flight.
  [[nodiscard]] Pending start(const Request& request);
  std::optional<Object> wait(Pending pending);
  /// Whether writes have to wait their turn, in which case those that can be put off should be.
  [[nodiscard]] bool has_write_backlog() const noexcept;

  /// Higher priorities go first: changes have 0, and start-up work -100.
  void enqueue(Controller controller, const Key& key, std::chrono::milliseconds delay = {},
               std::int32_t priority = 0);
  /// Runs `task` on a thread of its own. It must return soon after its context is cancelled.
  void spawn(std::string_view name, std::function<void(Context&)> task);

  /// Events need `Setup::records_events`. Their source is by default the controller, or else the plugin.
  void event(const Object& about, std::string_view reason, std::string_view message,
             std::string_view source = {});
  void warning_event(const Object& about, std::string_view reason, std::string_view message,
                     std::string_view source = {});

  /// Adds to a counter, sets a gauge, or adds a sample to a histogram.
  void record(Metric metric, std::initializer_list<std::string_view> label_values, double value = 1) const;

  void debug(std::string_view message, Pairs fields = {}) const { log(DAVIT_LEVEL_DEBUG, message, fields); }
  void info(std::string_view message, Pairs fields = {}) const { log(DAVIT_LEVEL_INFO, message, fields); }
  void warning(std::string_view message, Pairs fields = {}) const {
    log(DAVIT_LEVEL_WARNING, message, fields);
  }

  /// Whether the host exports spans.
  [[nodiscard]] bool is_tracing() const noexcept;
  /// Begins this callback's span under a W3C traceparent, or in a new trace if that is empty or malformed.
  /// Returns the traceparent for its children, or nothing if tracing is off.
  std::string begin_span(std::string_view name, std::string_view parent, Pairs attributes = {});

  /// The documents of a YAML text, typed as by kubectl. An error names `source` and the line.
  [[nodiscard]] Json parse_yaml(std::string_view yaml, std::string_view source) const;

  /// The time left, which is 0 once the work is cancelled.
  [[nodiscard]] std::chrono::milliseconds remaining() const noexcept;
  [[nodiscard]] bool cancelled() const noexcept { return remaining().count() == 0; }
  /// A descriptor, owned by the host, that turns readable on cancellation.
  [[nodiscard]] int cancellation_fd() const;
  /// Returns false, sooner, if the work is cancelled or its deadline passes.
  bool sleep(std::chrono::milliseconds duration);
  void request_shutdown(std::string_view reason);

  /// For the C ABI.
  [[nodiscard]] davit_call* raw() const noexcept { return call_; }

 private:
  void log(davit_level level, std::string_view message, Pairs fields) const;

  [[nodiscard]] davit_request prioritised(const Request& request) const;

  davit_call* call_;
  std::int32_t priority_ = 0;
};

}  // namespace davit
