#include "bridge/lease_fence.hpp"

#include "api/write_limiter.hpp"
#include "leaderelection/plugin_lease.hpp"

#include <utility>

namespace davit::bridge {
namespace {

class LeaseFence final : public client::ClientWrapper {
 public:
  LeaseFence(std::shared_ptr<client::ClusterClient> inner, std::shared_ptr<leaderelection::PluginLease> lease,
             const std::atomic<bool>& is_starting)
      : ClientWrapper(std::move(inner)), lease_(std::move(lease)), is_starting_(is_starting) {}

  json::ObjectPtr perform(const api::Resource& resource, const client::Operation& operation,
                          const os::CancelScope& scope) override {
    // Only the writes of an admission request have this priority.
    const bool is_for_admission = operation.priority == api::WriteLimiter::unlimited_priority;
    if (operation.verb == client::Operation::Verb::Get || is_for_admission || is_starting_)
      return ClientWrapper::perform(resource, operation, scope);
    lease_->check_held();
    return ClientWrapper::perform(resource, checked_before_sending(operation), scope);
  }

  void record_event(const client::EventInput& event) override {
    if (lease_->elector().leading()) ClientWrapper::record_event(checked_before_sending(event));
  }

 private:
  // A write may wait in a queue or for a retry, and the process may be paused. So the check that counts is
  // the one just before each attempt is sent.
  template <class Write>
  [[nodiscard]] Write checked_before_sending(Write write) const {
    write.before_send = [lease = lease_] { lease->check_held(); };
    return write;
  }

  const std::shared_ptr<leaderelection::PluginLease> lease_;
  const std::atomic<bool>& is_starting_;
};

}  // namespace

std::shared_ptr<client::ClusterClient> with_lease_fence(std::shared_ptr<client::ClusterClient> inner,
                                                        std::shared_ptr<leaderelection::PluginLease> lease,
                                                        const std::atomic<bool>& is_starting) {
  return std::make_shared<LeaseFence>(std::move(inner), std::move(lease), is_starting);
}

}  // namespace davit::bridge
