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

// `Setup` returns these handles. They are cheap to copy, and valid for as long as the plugin's instance.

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
  std::string_view ns;  ///< An empty namespace means every namespace.
  std::string_view labels;
  std::string_view fields;
};

/// A kind as the API server serves it.
struct Resource {
  std::string plural;
  bool cluster_scoped = false;
  /// True if the kind has the status subresource.
  bool has_status = false;
};

/// What one cache of a `CacheGroup` watches.
struct Source {
  std::string api_version;
  std::string kind;
  std::string ns;  ///< If this is empty, the namespaces that the host is configured for are watched.
};

/// The state of a source's watch. Exactly one of the two members is set.
struct Watched {
  /// The cache is valid until the callback returns.
  std::optional<Cache> cache;
  /// The code is `NoSuchKind`; `Undeclared` or `Refused` if the plugin or the host lacks the RBAC permission
  /// to watch it; or `NotSynced` if it has not synced yet, or no key needs it.
  std::optional<Error> problem;
};

struct HttpRequest {
  /// An http or https URL, which is reached with no proxy and no credentials; or a path of the API server.
  std::string target;
  /// The timeout starts when the request leaves the queue.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  /// A longer response is a failure.
  std::size_t max_body_bytes = std::size_t{16} << 20U;
};

/// The outcome of one request. Its views are valid until the function that receives it returns.
struct HttpResponse {
  /// The index of the request in the list.
  std::size_t index = 0;
  /// The status is 0 if there was no response.
  int status = 0;
  std::string_view body;
  /// This is empty for any response from a URL, and for a 2xx from the API server.
  std::string_view error;
};

/// A callback's access to the host. It is valid until that callback returns, and only on its thread. Failures
/// are thrown as `Error`, but a read of a missing object returns nothing instead.
class Context {
 public:
  explicit Context(davit_call* call) noexcept : call_(call) {}

  /// Returns a context for the same callback, whose writes have that much more priority when writes are
  /// queued.
  [[nodiscard]] Context with_priority(std::int32_t more) const noexcept {
    Context other = *this;
    other.priority_ += more;
    return other;
  }

  // Cached reads. They see every write of this host that has returned, but a watch can be seconds late with
  // what others wrote, and each cache is late by its own amount. So an object may be stale, and one that
  // seems absent may exist. Never destroy anything because of a cache alone: see `confirm`.

  /// The result may be stale, and an empty one does not prove that the object is gone.
  [[nodiscard]] std::optional<Object> get(Cache cache, const Key& key) const;
  [[nodiscard]] std::vector<Object> list(Cache cache, std::string_view ns = {}) const;
  /// Returns the objects whose controller is `owner`.
  [[nodiscard]] std::vector<Object> owned_by(Cache cache, const Object& owner) const;
  [[nodiscard]] std::vector<Object> lookup(Index index, std::string_view value) const;

  // Watches that start and stop at run time.

  /// Replaces the set of sources that the key being reconciled needs. A source is watched while any key needs
  /// it, and the key is reconciled again when the result of `watched` may have changed.
  void keep_watching(CacheGroup group, const std::vector<Source>& sources);
  [[nodiscard]] Watched watched(CacheGroup group, const Source& source) const;
  /// Replaces the group's field selector, for one that setup cannot know, such as a name that is read from a
  /// file. Call it in an action of `Setup::on_start`. Throws on davit 1.0.
  void set_field_selector(CacheGroup group, std::string_view selector);

  // Reads from the API server, which bypass the caches.

  /// Returns nothing if the kind is not served.
  std::optional<Resource> discover(std::string_view api_version, std::string_view kind);
  std::optional<Object> fetch(const Kind& kind, const Key& key);
  /// Reads the cache, and asks the API server only if the cache lacks the object or has not synced. Use it
  /// for an object that may have been created a moment ago.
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

  /// Returns only if the API server still has the object with this UID and resourceVersion.
  void confirm(const Object& seen);
  /// Returns only if the API server has no object of that name, or does not serve the kind.
  void confirm_absent(const Kind& kind, const Key& key);

  /// GETs all requests, up to 32 at a time, and calls `on_response` as each ends. Redirects are not followed.
  void get_all(const std::vector<HttpRequest>& requests,
               const std::function<void(const HttpResponse&)>& on_response);

  // Writes. Each returns the object as it now is.

  Object create(const Json& object);
  /// Sends `changes` as a merge patch. It applies to any resourceVersion of the object, but never to a later
  /// object of the same name.
  Object patch(const Object& object, Json changes);
  /// Patches the differences between `object` and `edited`. It sends nothing if there are none, and throws a
  /// conflict if the object has changed since it was read. A list is always written whole, so the host
  /// rejects saving one from a cache that keeps only a part of it. `fetch` the object first in that case.
  Object save(const Object& object, const Json& edited);
  /// Like `save`, for the status subresource.
  Object save_status(const Object& object, const Json& status);
  Object add_finalizer(const Object& object, std::string_view finalizer);
  Object remove_finalizer(const Object& object, std::string_view finalizer);
  /// Deletes the object with this UID, unless it is gone or already being deleted.
  void remove(const Object& object);
  /// Like `remove`, for an object that is deleted because of its own state. If it has changed since it was
  /// read, it is kept and a conflict is thrown. This needs no extra request.
  void remove_if_unchanged(const Object& object);

  /// Sends any request. The result is empty only after a delete that returned no object.
  std::optional<Object> send(const Request& request);
  /// These are `send` in two halves, so that many requests can be in flight.
  [[nodiscard]] Pending start(const Request& request);
  std::optional<Object> wait(Pending pending);
  /// Returns whether writes are being queued. Writes that can be deferred then should be. See
  /// `WriteDebouncer`.
  [[nodiscard]] bool has_write_backlog() const noexcept;

  /// Enqueues a key. Higher priorities go first: watch events have 0, and the first list has -100.
  void enqueue(Controller controller, const Key& key, std::chrono::milliseconds delay = {},
               std::int32_t priority = 0);
  /// Runs `task` on its own thread. The task must return soon after its context is cancelled.
  void spawn(std::string_view name, std::function<void(Context&)> task);

  /// Returns whether this is `davit plan`, in which the plugin must change nothing outside the API. A plan
  /// does not wait for timers, so the plugin should not defer a write either. See `Setup::supports_plans`.
  [[nodiscard]] bool is_plan() const noexcept;
  /// Lists in the plan something that the plugin would do outside the API. `text` must hold no secret.
  /// Outside a plan this does nothing.
  ///
  ///     if (ctx.is_plan()) return ctx.report_effect("restart " + unit);
  void report_effect(std::string_view text);

  /// These record an Event, which needs `Setup::records_events`. The default source is the controller's name,
  /// or else the plugin's.
  void event(const Object& about, std::string_view reason, std::string_view message,
             std::string_view source = {});
  void warning_event(const Object& about, std::string_view reason, std::string_view message,
                     std::string_view source = {});

  /// Adds to a counter, sets a gauge, or adds a sample to a histogram.
  void record(Metric metric, std::initializer_list<std::string_view> label_values, double value = 1) const;
  /// Removes one series of a metric, if it exists, such as that of a deleted object. Throws on davit 1.0.
  void remove_series(Metric metric, std::initializer_list<std::string_view> label_values) const;

  void debug(std::string_view message, Pairs fields = {}) const { log(DAVIT_LEVEL_DEBUG, message, fields); }
  void info(std::string_view message, Pairs fields = {}) const { log(DAVIT_LEVEL_INFO, message, fields); }
  void warning(std::string_view message, Pairs fields = {}) const {
    log(DAVIT_LEVEL_WARNING, message, fields);
  }

  /// Returns whether the host exports spans.
  [[nodiscard]] bool is_tracing() const noexcept;
  /// Begins this callback's span under a W3C traceparent, or in a new trace if that is empty or malformed.
  /// Returns the traceparent for its children, or nothing if tracing is off.
  std::string begin_span(std::string_view name, std::string_view parent, Pairs attributes = {});

  /// Returns the documents of a YAML string as an array, typed as kubectl would. An error names `source` and
  /// the line.
  [[nodiscard]] Json parse_yaml(std::string_view yaml, std::string_view source) const;

  /// Returns the time left until the deadline, or 0 once the work is cancelled.
  [[nodiscard]] std::chrono::milliseconds remaining() const noexcept;
  [[nodiscard]] bool cancelled() const noexcept { return remaining().count() == 0; }
  /// Returns a descriptor that becomes readable on cancellation. The host owns it.
  [[nodiscard]] int cancellation_fd() const;
  /// Sleeps for `duration`. Returns false early if the work is cancelled or its deadline passes.
  bool sleep(std::chrono::milliseconds duration);
  void request_shutdown(std::string_view reason);

  /// Returns the call, for direct use of the C ABI.
  [[nodiscard]] davit_call* raw() const noexcept { return call_; }

 private:
  void log(davit_level level, std::string_view message, Pairs fields) const;

  [[nodiscard]] davit_request prioritised(const Request& request) const;

  davit_call* call_;
  std::int32_t priority_ = 0;
};

}  // namespace davit
