#include "metrics.hpp"

#include "pvcscaling/resize/sizing.hpp"

#include <set>
#include <utility>

namespace pvcscaling {
namespace {

using davit::Context;
using davit::Metric;
using Value = std::optional<double>;

constexpr std::string_view claim_label = "persistentvolumeclaim";

Value positive(Bytes size) {
  return size > 0 ? Value(static_cast<double>(size)) : std::nullopt;
}

void declare_gauges(davit::Setup& setup, const std::shared_ptr<Board>& board) {
  const auto gauge = [&](std::string_view name, std::string_view help, Value (*value_of)(const Volume&)) {
    setup.gauge({davit::concat("davit_pvcscaling_", name), help, {"namespace", claim_label}},
                [board, value_of](const Context& ctx, Metric metric) {
                  board->for_each([&](const Volume& volume) {
                    if (const Value value = value_of(volume))
                      ctx.record(metric, {volume.claim.ns, volume.claim.name}, *value);
                  });
                });
  };
  gauge("used_ratio", "The share of the volume's space that is used.",
        [](const Volume& v) { return v.reading ? Value(v.reading->space.ratio()) : std::nullopt; });
  gauge("inodes_used_ratio", "The share of the volume's inodes that is used.", [](const Volume& v) {
    return v.reading && v.reading->inodes ? Value(v.reading->inodes->ratio()) : std::nullopt;
  });
  gauge("capacity_bytes", "The claim's capacity.", [](const Volume& v) { return positive(v.capacity); });
  gauge("max_size_bytes", "The size past which the claim is not grown.",
        [](const Volume& v) { return positive(v.max_size); });
  gauge("seconds_until_full", "The forecast, for a volume that is filling.", [](const Volume& v) {
    return v.reading && v.rate > 0 ? Value(seconds_until_full(v.reading->space, v.rate)) : std::nullopt;
  });
  gauge("last_reading_timestamp_seconds", "When usage was last read.", [](const Volume& v) {
    return v.last_read ? Value(std::chrono::duration<double>(v.last_read->time_since_epoch()).count())
                       : std::nullopt;
  });
}

}  // namespace

void Board::post(const davit::Key& inspector, std::vector<Volume> volumes) {
  const std::scoped_lock lock(mutex_);
  if (volumes.empty()) {
    volumes_.erase(inspector);
  } else {
    volumes_[inspector] = std::move(volumes);
  }
}

// A claim that has moved to another inspector is on both lists until the first has had its next pass.
void Board::for_each(const std::function<void(const Volume&)>& visit) {
  const std::scoped_lock lock(mutex_);
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const auto& [inspector, volumes] : volumes_) {
    for (const Volume& volume : volumes) {
      if (volume.has_series && seen.emplace(volume.claim.ns, volume.claim.name).second) visit(volume);
    }
  }
}

Metrics declare_metrics(davit::Setup& setup) {
  const auto board = std::make_shared<Board>();
  declare_gauges(setup, board);
  setup.gauge({"davit_pvcscaling_state",
               "1, for the state that the claim is in.",
               {"namespace", claim_label, "state"}},
              [board](const Context& ctx, Metric metric) {
                board->for_each([&](const Volume& v) {
                  ctx.record(metric, {v.claim.ns, v.claim.name, name_of(v.decision.state)});
                });
              });
  setup.counter(
      {"davit_pvcscaling_resizes_total", "Writes to grow the claim.", {"namespace", claim_label, "result"}},
      [board](const Context& ctx, Metric metric) {
        board->for_each([&](const Volume& v) {
          ctx.record(metric, {v.claim.ns, v.claim.name, "requested"},
                     static_cast<double>(v.resizes_requested));
          ctx.record(metric, {v.claim.ns, v.claim.name, "rejected"}, static_cast<double>(v.resizes_rejected));
        });
      });

  const Metrics metrics{
      board,
      setup.counter({"davit_pvcscaling_read_errors_total",
                     "Sidecars or kubelets that gave no usable reply.",
                     {"source"}}),
      setup.counter({"davit_pvcscaling_injections_total", "Pods that asked for the sidecar.", {"result"}})};
  setup.on_start([metrics](const Context& ctx) {
    for (const std::string_view source : {"Sidecar", "Kubelet"}) ctx.record(metrics.read_errors, {source}, 0);
    for (const std::string_view result : {"injected", "skipped"}) ctx.record(metrics.injections, {result}, 0);
  });
  return metrics;
}

}  // namespace pvcscaling
