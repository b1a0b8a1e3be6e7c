#include "metrics.hpp"

#include "pvcscaling/resize/sizing.hpp"

#include <set>
#include <utility>

namespace pvcscaling {
namespace {

using davit::Context;
using davit::Metric;
using Value = std::optional<double>;

constexpr std::string_view pvc_label = "persistentvolumeclaim";

Value positive(Bytes size) {
  return size > 0 ? Value(static_cast<double>(size)) : std::nullopt;
}

void declare_gauges(davit::Setup& setup, const std::shared_ptr<MetricsSnapshot>& snapshot) {
  const auto gauge = [&](std::string_view name, std::string_view help,
                         Value (*value_of)(const VolumeStatus&)) {
    setup.gauge({davit::concat("davit_pvcscaling_", name), help, {"namespace", pvc_label}},
                [snapshot, value_of](const Context& ctx, Metric metric) {
                  snapshot->for_each([&](const VolumeStatus& volume) {
                    if (const Value value = value_of(volume))
                      ctx.record(metric, {volume.pvc.ns, volume.pvc.name}, *value);
                  });
                });
  };
  gauge("used_ratio", "The share of the volume's space that is used.",
        [](const VolumeStatus& v) { return v.stats ? Value(v.stats->space.ratio()) : std::nullopt; });
  gauge("inodes_used_ratio", "The share of the volume's inodes that is used.", [](const VolumeStatus& v) {
    return v.stats && v.stats->inodes ? Value(v.stats->inodes->ratio()) : std::nullopt;
  });
  gauge("capacity_bytes", "The PVC's capacity.", [](const VolumeStatus& v) { return positive(v.capacity); });
  gauge("max_size_bytes", "The largest size that the plugin requests for the PVC.",
        [](const VolumeStatus& v) { return positive(v.max_size); });
  gauge("seconds_until_full", "The forecast time until the volume is full, if its usage is growing.",
        [](const VolumeStatus& v) {
          return v.stats && v.rate > 0 ? Value(seconds_until_full(v.stats->space, v.rate)) : std::nullopt;
        });
  gauge("last_reading_timestamp_seconds", "The time of the latest volume stats.", [](const VolumeStatus& v) {
    return v.last_stats_time
               ? Value(std::chrono::duration<double>(v.last_stats_time->time_since_epoch()).count())
               : std::nullopt;
  });
}

}  // namespace

void MetricsSnapshot::set(const davit::Key& inspector, std::vector<VolumeStatus> volumes) {
  const std::scoped_lock lock(mutex_);
  if (volumes.empty()) {
    volumes_.erase(inspector);
  } else {
    volumes_[inspector] = std::move(volumes);
  }
}

// Duplicates are skipped, because a PVC that has moved to another inspector is listed under both until the
// old inspector's next poll.
void MetricsSnapshot::for_each(const std::function<void(const VolumeStatus&)>& visit) {
  const std::scoped_lock lock(mutex_);
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const auto& [inspector, volumes] : volumes_) {
    for (const VolumeStatus& volume : volumes) {
      if (volume.exports_metrics && seen.emplace(volume.pvc.ns, volume.pvc.name).second) visit(volume);
    }
  }
}

Metrics declare_metrics(davit::Setup& setup) {
  const auto snapshot = std::make_shared<MetricsSnapshot>();
  declare_gauges(setup, snapshot);
  setup.gauge({"davit_pvcscaling_state",
               "Has the value 1 for the PVC's current state.",
               {"namespace", pvc_label, "state"}},
              [snapshot](const Context& ctx, Metric metric) {
                snapshot->for_each([&](const VolumeStatus& v) {
                  ctx.record(metric, {v.pvc.ns, v.pvc.name, name_of(v.decision.state)});
                });
              });
  setup.counter(
      {"davit_pvcscaling_resizes_total", "Requests to resize the PVC.", {"namespace", pvc_label, "result"}},
      [snapshot](const Context& ctx, Metric metric) {
        snapshot->for_each([&](const VolumeStatus& v) {
          ctx.record(metric, {v.pvc.ns, v.pvc.name, "requested"}, static_cast<double>(v.resizes_requested));
          ctx.record(metric, {v.pvc.ns, v.pvc.name, "rejected"}, static_cast<double>(v.resizes_rejected));
        });
      });

  const Metrics metrics{
      snapshot,
      setup.counter({"davit_pvcscaling_read_errors_total",
                     "Scrapes of a sidecar or kubelet that got no usable response.",
                     {"source"}}),
      setup.counter({"davit_pvcscaling_injections_total", "Pods that opted in to the sidecar.", {"result"}})};
  setup.on_start([metrics](const Context& ctx) {
    for (const std::string_view source : {"Sidecar", "Kubelet"}) ctx.record(metrics.read_errors, {source}, 0);
    for (const std::string_view result : {"injected", "skipped"}) ctx.record(metrics.injections, {result}, 0);
  });
  return metrics;
}

}  // namespace pvcscaling
