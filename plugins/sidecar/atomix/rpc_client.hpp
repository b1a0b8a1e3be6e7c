#pragma once

#include "caches.hpp"
#include "grpc/client.hpp"

#include <chrono>
#include <functional>
#include <initializer_list>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace sidecar::atomix {

/// The reasons of the Events that are recorded before and after one kind of call. A failed call has the
/// reason `before` with "Failed" appended.
struct Reasons {
  std::string_view before;
  std::string_view after;
};

/// Makes one controller's gRPC calls to brokers and drivers, and records each call as Events on the Pod.
class RpcClient {
 public:
  struct Call {
    Reasons reasons;
    /// What the call is about, as the Events show it, such as "store shop/db".
    std::string subject;
    davit::grpc::Target target;
    davit::grpc::Request request;
    /// The status codes besides OK that do not count as a failure.
    std::set<davit::grpc::Code> tolerated;
  };
  using Work = std::function<void()>;

  /// There are enough workers for many Pods to hang at once. The retry delays are short, so that a container
  /// that has restarted is soon called again.
  static constexpr davit::ControllerOptions controller_options{
      .workers = 256, .first_retry = std::chrono::milliseconds(10), .longest_retry = std::chrono::seconds(5)};

  explicit RpcClient(std::chrono::milliseconds timeout) : timeout_(timeout) {}

  /// Sets the controller in which `with_pod_lock` enqueues waiting keys. Call it during setup.
  void set_controller(davit::Controller controller) { controller_ = controller; }

  /// Returns the response's status code if it is OK or tolerated, and throws otherwise. A plan only lists the
  /// call, and assumes that it succeeds.
  davit::grpc::Code call(Context& ctx, const Object& pod, const Call& call);

  /// Runs `work`, unless another key is calling the same Pod. In that case it returns at once, and `key` is
  /// enqueued when the other key has finished. So a Pod that never responds blocks one worker, however many
  /// primitives it has.
  void with_pod_lock(Context& ctx, const Object& pod, const Key& key, const Work& work);

  /// Runs `work`, and then removes the finalizer from an object that is being deleted. Once
  /// `is_cleanup_overdue`, the finalizer is removed even if `work` fails.
  void clean_up(Context& ctx, const Object& pod, const Object& object, std::string_view finalizer,
                const Work& work);

 private:
  using Clock = std::chrono::steady_clock;

  bool has_just_failed(const std::string& call);
  void note_failure(const std::string& call);

  const std::chrono::milliseconds timeout_;
  davit::Controller controller_;
  std::mutex mutex_;
  /// Maps the UID of each Pod that is being called to the keys that wait to call it.
  std::map<std::string, std::set<Key>> busy_;
  /// For each call that keeps failing, the time after which it may be recorded as an Event again.
  std::map<std::string, Clock::time_point> quiet_until_;
};

/// Merges `changes` into the status of an Agent or Proxy. Throws if the API server prunes a container ID, as
/// it does with the CRDs of the original Atomix controller.
Object save_progress(Context& ctx, const Object& object, const Json& changes);

}  // namespace sidecar::atomix
