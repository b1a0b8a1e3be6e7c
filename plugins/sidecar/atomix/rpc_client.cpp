#include "rpc_client.hpp"

#include "steps.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace sidecar::atomix {
namespace {

using davit::Code;
using davit::concat;
using davit::Error;

constexpr std::string_view event_source = "atomix";
// A call that keeps failing is recorded once in this period. Events are rate-limited for each object, and
// retries would otherwise use up the Pod's limit.
constexpr auto quiet_period = std::chrono::minutes(1);

}  // namespace

davit::grpc::Code RpcClient::call(Context& ctx, const Object& pod, const Call& call) {
  const std::string_view path = call.request.path;
  const std::string what = concat(path.substr(path.rfind('/') + 1), " for ", call.subject);
  if (ctx.is_plan()) {
    ctx.report_effect(concat("call ", what, " in Pod ", pod.key().to_string()));
    return davit::grpc::Code::Ok;
  }
  const std::string id = concat(pod.uid(), " ", what);
  const bool is_retry = has_just_failed(id);
  if (!is_retry) ctx.event(pod, call.reasons.before, concat("Calling ", what), event_source);

  const davit::grpc::Status status = davit::grpc::call(
      call.target, call.request, std::min(timeout_, ctx.remaining()), ctx.cancellation_fd());
  if (status.ok() || call.tolerated.contains(status.code)) {
    ctx.event(pod, call.reasons.after, concat(what, " returned ", status.to_string()), event_source);
    return status.code;
  }
  const std::string failure =
      concat(what, " at ", call.target.authority(), " failed with ", status.to_string());
  if (ctx.cancelled()) throw Error(Code::Cancelled, failure);
  if (!is_retry) {
    ctx.warning_event(pod, concat(call.reasons.before, "Failed"), failure, event_source);
    note_failure(id);
  }
  throw Error(Code::Failed, failure);
}

bool RpcClient::has_just_failed(const std::string& call) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(quiet_until_, [now = Clock::now()](const auto& entry) { return entry.second <= now; });
  return quiet_until_.contains(call);
}

void RpcClient::note_failure(const std::string& call) {
  const std::scoped_lock lock(mutex_);
  quiet_until_[call] = Clock::now() + quiet_period;
}

void RpcClient::with_pod_lock(Context& ctx, const Object& pod, const Key& key, const Work& work) {
  const std::string uid(pod.uid());
  {
    const std::scoped_lock lock(mutex_);
    if (const auto [entry, free] = busy_.try_emplace(uid); !free) {
      entry->second.insert(key);
      return;
    }
  }
  const auto unlock = [&] {
    std::unique_lock lock(mutex_);
    const auto entry = busy_.extract(uid);
    lock.unlock();
    for (const Key& waiting : entry.mapped()) ctx.enqueue(controller_, waiting);
  };
  try {
    work();
  } catch (...) {
    unlock();
    throw;
  }
  unlock();
}

void RpcClient::clean_up(Context& ctx, const Object& pod, const Object& object, std::string_view finalizer,
                         const Work& work) {
  if (!is_cleanup_overdue(object.json(), davit::now())) {
    return with_pod_lock(ctx, pod, object.key(), [&] {
      work();
      ctx.remove_finalizer(object, finalizer);
    });
  }
  // The last attempt does not take the Pod's lock, since the wait for it could be long.
  try {
    work();
  } catch (const Error& error) {
    if (ctx.cancelled()) throw;
    ctx.warning("the clean-up calls keep failing, so the finalizer is removed without them",
                {{"error", error.what()}});
    ctx.warning_event(pod, "CleanupAbandoned",
                      concat("Removing the finalizer of ", object.kind(), " ", object.name(),
                             " although its clean-up failed: ", error.what()),
                      event_source);
  }
  ctx.remove_finalizer(object, finalizer);
}

Object save_progress(Context& ctx, const Object& object, const Json& changes) {
  const Json status = davit::apply_merge_patch(object["status"], changes);
  Object saved = ctx.save_status(object, status);
  for (const std::string_view field : {"containerID", "brokerContainerID"}) {
    if (saved["status"][field].as_string() != status[field].as_string()) {
      throw Error(Code::Failed, concat("the CRD of ", object.kind(), " drops status.", field,
                                       ": apply the one that `davit manifests` prints"));
    }
  }
  return saved;
}

}  // namespace sidecar::atomix
