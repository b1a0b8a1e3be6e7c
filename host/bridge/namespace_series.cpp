#include "bridge/namespace_series.hpp"

#include "cache/informer_factory.hpp"

namespace davit::bridge {
namespace {

// The reconciles of a namespace's last objects can record a series after the namespace has gone.
constexpr auto time_for_late_records = std::chrono::minutes(1);

}  // namespace

NamespaceSeries::NamespaceSeries(cache::InformerFactory& caches)
    : informer_(caches.acquire({.api_version = "v1", .kind = "Namespace", .metadata_only = true})),
      subscription_(informer_->subscribe(std::bind_front(&NamespaceSeries::note, this))) {}

void NamespaceSeries::note(const cache::Change& change) {
  const std::string name((change.after ? change.after : change.before)->name());
  const std::scoped_lock lock(mutex_);
  if (change.after && change.after->field(json::Object::Field::DeletionTimestamp).empty()) {
    deleted_.erase(name);
  } else {
    deleted_[name] = os::Clock::now();
  }
}

void NamespaceSeries::remove_deleted(std::list<davit_metric>& metrics) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, since] : deleted_) {
    for (davit_metric& metric : metrics) metric.forget_namespace(name);
  }
  const os::Instant too_old = os::Clock::now() - time_for_late_records;
  std::erase_if(deleted_, [&](const auto& entry) { return entry.second < too_old; });
}

}  // namespace davit::bridge
