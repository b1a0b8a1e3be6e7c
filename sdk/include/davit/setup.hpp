#pragma once

#include <davit/context.hpp>
#include <davit/json.hpp>
#include <davit/kind.hpp>
#include <davit/result.hpp>
#include <davit/webhook.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace davit {

namespace detail {
struct Instance;
struct SetupAccess;
}  // namespace detail

struct WatchOptions {
  std::string_view ns;      ///< If this is empty, the namespaces that the host is configured for are watched.
  std::string_view labels;  ///< A label selector.
  std::string_view fields;  ///< A field selector.
  /// The dotted paths, such as "spec.nodeName", to keep besides the metadata. A path continues into each item
  /// of a list. If there are none, everything is kept.
  std::vector<std::string_view> keep;
  bool metadata_only = false;
};

struct ControllerOptions {
  std::uint32_t workers = 1;
  std::chrono::milliseconds timeout = std::chrono::minutes(5);
  /// The delay after a failure, which doubles with each further one up to `longest_retry`.
  std::chrono::milliseconds first_retry{5};
  std::chrono::milliseconds longest_retry = std::chrono::seconds(1000);
  /// If this is true, the controller runs on every replica, and not only on the leader.
  bool without_leadership = false;

  /// Returns the default options, with the number of workers that the key `workers` of `settings` gives.
  static ControllerOptions from_settings(const Json& settings) {
    return {.workers = static_cast<std::uint32_t>(settings["workers"].as_int(1))};
  }
};

struct MetricOptions {
  std::string_view name;
  std::string_view help;
  std::vector<std::string_view> labels;
};

/// Brings what a key names to its desired state. It is called concurrently, but never for the same key.
using Reconciler = std::function<Result(Context&, const Key&)>;
/// Returns the keys to reconcile when an object changes. It may read caches, and may not block. If it reads a
/// cache that has not synced, the host runs it again later.
using Mapper = std::function<std::vector<Key>(const Context&, const Object&)>;
/// Returns whether an update should enqueue its keys, like a controller-runtime predicate. Creations and
/// deletions always do.
using Filter = std::function<bool(const Object& before, const Object& after)>;
/// Returns the values under which an index finds an object. They must depend only on the object.
using Indexer = std::function<std::vector<std::string>(const Object&)>;
/// Records every series of a metric. It may read caches, and may not block.
using Collector = std::function<void(const Context&, Metric)>;

/// A filter that ignores changes of labels, annotations and status. Do not use it for a kind that has no
/// generation, such as ConfigMap, since it would ignore every update.
inline bool generation_changed(const Object& before, const Object& after) {
  return before.generation() != after.generation();
}

/// Says which changes enqueue a controller's keys. The controller starts once every cache named here has
/// synced.
class ControllerSetup {
 public:
  /// A change to an object reconciles that object.
  ControllerSetup& reconciles(Cache cache, Filter filter = {});
  /// A change to an object reconciles its controller, if that is of the kind `owner`.
  ControllerSetup& owns(Cache cache, const Kind& owner, Filter filter = {});
  ControllerSetup& watches(Cache cache, Mapper mapper, Filter filter = {});
  /// These two do the same for every cache of a group. The controller does not wait for those to sync.
  ControllerSetup& owns(CacheGroup group, const Kind& owner, Filter filter = {});
  ControllerSetup& watches(CacheGroup group, Mapper mapper, Filter filter = {});
  /// The controller waits for the cache to sync, but the cache's changes enqueue nothing.
  ControllerSetup& reads(Cache cache);

  [[nodiscard]] Controller handle() const noexcept { return controller_; }

 private:
  friend class Setup;
  ControllerSetup(detail::Instance& instance, davit_call* call, Controller controller)
      : instance_(instance), call_(call), controller_(controller) {}
  ControllerSetup& add(davit_trigger trigger, Mapper mapper, Filter filter);

  detail::Instance& instance_;
  davit_call* call_;
  Controller controller_;
};

/// A plugin declares everything that it does through this class. Its setup must do no I/O, because `davit
/// check` runs it with no cluster. The functions given here, and whatever they capture, live until the
/// instance is destroyed.
class Setup {
 public:
  Setup(detail::Instance& instance, davit_call* call, Json config);

  /// Returns the plugin's `config`, validated against its schema and with defaults filled in.
  [[nodiscard]] const Json& config() const noexcept { return config_; }

  /// Declares a cache, and the RBAC rules to get, list and watch its kind.
  Cache watch(const Kind& kind, const WatchOptions& options = {});
  /// Declares caches whose kinds and namespaces `Context::keep_watching` names at run time. The RBAC rules to
  /// list and watch them must come from `allow`, or from `rights` in the config.
  CacheGroup watch_at_run_time(const WatchOptions& options = {});
  Index index(Cache cache, Indexer indexer);

  /// Declares a controller. `name` must be unique in the host. It labels logs and metrics, and is the field
  /// manager of writes.
  ControllerSetup controller(std::string_view name, Reconciler reconciler,
                             const ControllerOptions& options = {});
  /// Declares a controller that calls the method `Result reconcile(Context&, const Key&)` of an object.
  template <class Class>
  ControllerSetup controller(std::string_view name, std::shared_ptr<Class> reconciler,
                             const ControllerOptions& options = {}) {
    return controller(name, std::bind_front(&Class::reconcile, std::move(reconciler)), options);
  }

  /// Declares an operator for a generated type, and returns an `Operator<Parent>`. Include
  /// <davit/operator.hpp>, which describes it.
  template <class Parent, class Reconcile>
  auto operates(std::string_view name, Reconcile reconcile, const ControllerOptions& options = {});

  /// Declares an RBAC rule. The host rejects any request that no rule of the plugin allows.
  void allow(const Kind& kind, std::initializer_list<std::string_view> verbs);
  void allow(const Kind& kind, std::string_view subresource, std::initializer_list<std::string_view> verbs);
  /// Declares an RBAC rule for one namespace, whichever namespaces the host watches. Throws on davit 1.0.
  void allow_in(std::string_view ns, const Kind& kind, std::initializer_list<std::string_view> verbs);
  /// Declares an RBAC rule that most users should not grant. `davit manifests` prints it in a separate
  /// ClusterRole, named after the host and `role`, which the user may choose to bind.
  void allow_optionally(std::string_view role, const Kind& kind, std::string_view subresource,
                        std::initializer_list<std::string_view> verbs);
  void records_events();
  /// Promises that the plugin changes nothing outside the API while `Context::is_plan` is true. `davit plan`
  /// skips a plugin that does not call this.
  void supports_plans();

  /// Reads one YAML document. Each `$ref: NAME` in it is replaced by the JSON that `references` has under
  /// that name, to which the keys beside the `$ref` are added.
  [[nodiscard]] Json read_yaml(std::string_view yaml, Pairs references = {}) const;
  /// Declares a CustomResourceDefinition, for the host to install and `davit manifests` to print.
  void crd(const Json& definition);

  /// Declares a webhook. It runs on every replica, and perhaps before the caches have synced. `name` must be
  /// unique in the host and have at least three parts. Mutators are called in the order of declaration.
  void mutates(std::string_view name, std::initializer_list<Kind> kinds, Mutator mutator,
               const WebhookOptions& options = {});
  void validates(std::string_view name, std::initializer_list<Kind> kinds, Validator validator,
                 const WebhookOptions& options = {});
  /// Declares the conversion between the versions of a CRD.
  void converts(const Kind& kind, Converter converter);

  Metric counter(const MetricOptions& options);
  Metric gauge(const MetricOptions& options);
  /// With a collector, all series are recorded again at each scrape, so a series disappears with the object
  /// that it describes.
  void counter(const MetricOptions& options, Collector collect);
  void gauge(const MetricOptions& options, Collector collect);
  Metric histogram(const MetricOptions& options, const std::vector<double>& buckets);

  /// Adds an action that runs on every replica before the first reconcile, for example to take a lock, open a
  /// connection or spawn a task.
  void on_start(std::function<void(Context&)> action);
  /// Adds an action that runs when this instance starts to lead, before its first reconcile that needs
  /// leadership. Each instance runs it once, so it runs again after a reload. If it throws, it is retried
  /// with backoff, and those reconciles wait. A task that it spawns is cancelled when the instance stops
  /// leading. Throws on davit 1.0.
  void on_leading(std::function<void(Context&)> action);
  /// Adds an action that runs after the last reconcile and task. These actions run in reverse order.
  void on_stop(std::function<void(Context&)> action);

 private:
  friend struct detail::SetupAccess;
  Metric declare(davit_metric_spec spec, const MetricOptions& options);

  detail::Instance& instance_;
  davit_call* call_;
  Json config_;
};

}  // namespace davit
