#pragma once

#include "../grpc.hpp"
#include "caches.hpp"

#include <chrono>
#include <functional>
#include <initializer_list>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace sidecar::atomix {

/// The reasons of the events about one kind of call. That of a failure is `before` and "Failed".
struct Reasons {
  std::string_view before;
  std::string_view after;
};

/// Makes one controller's calls into Pods, and reports them as events of the Pod.
class Caller {
 public:
  struct Call {
    Reasons reasons;
    /// What it is about, for people: "store shop/db".
    std::string subject;
    grpc::Target target;
    grpc::Request request;
    /// Answers that are no failure, besides OK.
    std::set<grpc::Code> tolerated;
  };
  using Work = std::function<void()>;

  /// Enough workers for many Pods to hang at once, and retries that are soon back after a restart.
  static constexpr davit::ControllerOptions controller_options{
      .workers = 256, .first_retry = std::chrono::milliseconds(10), .longest_retry = std::chrono::seconds(5)};

  explicit Caller(std::chrono::milliseconds timeout) : timeout_(timeout) {}

  /// Call it during setup.
  void work_for(davit::Controller controller) { controller_ = controller; }

  /// Returns the answer's code if that is OK or tolerated, and else throws.
  grpc::Code call(Context& ctx, const Object& pod, const Call& call);

  /// Does `work`, unless another key is making calls into the same Pod: `key` is then queued when that one
  /// is done. So a Pod that never answers keeps one worker waiting, however many primitives it has.
  void in_turn(Context& ctx, const Object& pod, const Key& key, const Work& work);

  /// Does `work`, and takes the finalizer off an object that is being deleted. When that is overdue, the
  /// finalizer goes even if the work fails.
  void clean_up(Context& ctx, const Object& pod, const Object& object, std::string_view finalizer,
                const Work& work);

 private:
  using Clock = std::chrono::steady_clock;

  bool has_just_failed(const std::string& call);
  void note_failure(const std::string& call);

  const std::chrono::milliseconds timeout_;
  davit::Controller controller_;
  std::mutex mutex_;
  /// The UIDs of the Pods that are being called, and the keys that wait for each.
  std::map<std::string, std::set<Key>> busy_;
  /// When each call that keeps failing may be reported again.
  std::map<std::string, Clock::time_point> quiet_until_;
};

/// Writes the status of an Agent or Proxy. Throws if the CRD drops the container's ID.
Object save_progress(Context& ctx, const Object& object, const Json& changes);

}  // namespace sidecar::atomix
