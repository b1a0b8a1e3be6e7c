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
}

struct WatchOptions {
  std::string_view ns;      ///< Empty: the namespaces that the host is configured for.
  std::string_view labels;  ///< A label selector.
  std::string_view fields;  ///< A field selector.
  /// Dotted paths, such as "spec.nodeName", to keep beside the metadata. A path goes on into each item of
  /// a list. None: keep everything.
  std::vector<std::string_view> keep;
  bool metadata_only = false;
};

struct ControllerOptions {
  std::uint32_t workers = 1;
  std::chrono::milliseconds timeout = std::chrono::minutes(5);
  /// The wait after a failure, which doubles with each further one.
  std::chrono::milliseconds first_retry{5};
  std::chrono::milliseconds longest_retry = std::chrono::seconds(1000);
  /// Run on every replica, not only on the leader.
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

/// Brings what a key names to its desired state. Concurrent, but never for the same key.
using Reconciler = std::function<Result(Context&, const Key&)>;
/// The keys to reconcile when an object changes. It may read caches, and may not block. If it reads one that
/// has not synced, the host runs it again later.
using Mapper = std::function<std::vector<Key>(const Context&, const Object&)>;
/// Whether an update matters. Creations and deletions always do.
using Filter = std::function<bool(const Object& before, const Object& after)>;
/// The values under which an object is found. They must depend on the object alone.
using Indexer = std::function<std::vector<std::string>(const Object&)>;
/// Records every series of a metric. It may read caches, and may not block.
using Collector = std::function<void(const Context&, Metric)>;

/// A filter that hides changes of labels, annotations and status. Some kinds have no generation.
inline bool generation_changed(const Object& before, const Object& after) {
  return before.generation() != after.generation();
}

/// Says which changes wake a controller. It starts once every cache named here is filled.
class ControllerSetup {
 public:
  /// A change to an object reconciles that object.
  ControllerSetup& reconciles(Cache cache, Filter filter = {});
  /// A change to an object reconciles its controller, if that is of the kind `owner`.
  ControllerSetup& owns(Cache cache, const Kind& owner, Filter filter = {});
  ControllerSetup& watches(Cache cache, Mapper mapper, Filter filter = {});
  /// The same for every member of a group, for which the controller does not wait.
  ControllerSetup& owns(CacheGroup group, const Kind& owner, Filter filter = {});
  ControllerSetup& watches(CacheGroup group, Mapper mapper, Filter filter = {});
  /// The controller reads the cache, but its changes wake nothing.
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

/// Where a plugin declares all that it does. It must do no I/O: `davit check` runs it with no cluster.
/// The functions given here, and whatever they capture, live until the instance is destroyed.
class Setup {
 public:
  Setup(detail::Instance& instance, davit_call* call, Json config);

  /// The plugin's `config`, checked against its schema and with defaults filled in.
  [[nodiscard]] const Json& config() const noexcept { return config_; }

  /// Declares a cache, and the rights to get, list and watch its kind.
  Cache watch(const Kind& kind, const WatchOptions& options = {});
  /// Declares caches whose kinds and namespaces `Context::keep_watching` names at run time. The rights to
  /// list and watch them come from `allow`, or from `rights` in the config.
  CacheGroup watch_at_run_time(const WatchOptions& options = {});
  Index index(Cache cache, Indexer indexer);

  /// `name` is unique in the host. It labels logs and metrics, and is the field manager of writes.
  ControllerSetup controller(std::string_view name, Reconciler reconciler,
                             const ControllerOptions& options = {});
  /// The same for an object with the member `Result reconcile(Context&, const Key&)`.
  template <class Class>
  ControllerSetup controller(std::string_view name, std::shared_ptr<Class> reconciler,
                             const ControllerOptions& options = {}) {
    return controller(name, std::bind_front(&Class::reconcile, std::move(reconciler)), options);
  }

  /// Declares rights, as RBAC verbs. The host refuses a request that was not declared.
  void allow(const Kind& kind, std::initializer_list<std::string_view> verbs);
  void allow(const Kind& kind, std::string_view subresource, std::initializer_list<std::string_view> verbs);
  /// The same for a right that most users should not grant. `davit manifests` prints it in a ClusterRole of
  /// its own, named after the host and `role`, and leaves binding that to the user.
  void allow_optionally(std::string_view role, const Kind& kind, std::string_view subresource,
                        std::initializer_list<std::string_view> verbs);
  void records_events();

  /// Reads one YAML document. Each `$ref: NAME` in it is replaced by the JSON that `references` has under
  /// that name, to which the keys beside the `$ref` are added.
  [[nodiscard]] Json read_yaml(std::string_view yaml, Pairs references = {}) const;
  /// Declares a CustomResourceDefinition, for the host to install and `davit manifests` to print.
  void crd(const Json& definition);

  /// Declares a webhook, which runs on every replica, and perhaps before caches are filled. `name` is
  /// unique in the host and has at least three parts. Mutators are called in the order of declaration.
  void mutates(std::string_view name, std::initializer_list<Kind> kinds, Mutator mutator,
               const WebhookOptions& options = {});
  void validates(std::string_view name, std::initializer_list<Kind> kinds, Validator validator,
                 const WebhookOptions& options = {});
  /// Declares the conversion between the versions of a CRD.
  void converts(const Kind& kind, Converter converter);

  Metric counter(const MetricOptions& options);
  Metric gauge(const MetricOptions& options);
  /// With these, all series are recorded afresh at each scrape, so they go when their subject does.
  void counter(const MetricOptions& options, Collector collect);
  void gauge(const MetricOptions& options, Collector collect);
  Metric histogram(const MetricOptions& options, const std::vector<double>& buckets);

  /// For locks, connections and tasks. These run on every replica, before the first reconcile.
  void on_start(std::function<void(Context&)> action);
  /// These run after the last reconcile and task, latest first.
  void on_stop(std::function<void(Context&)> action);

 private:
  Metric declare(davit_metric_spec spec, const MetricOptions& options);

  detail::Instance& instance_;
  davit_call* call_;
  Json config_;
};

}  // namespace davit
