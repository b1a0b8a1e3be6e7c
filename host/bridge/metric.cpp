#include "bridge/metric.hpp"

#include "bridge/convert.hpp"

#include <prometheus/check_names.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

using davit::Code;
using davit::concat;
using davit::Error;
using davit::bridge::copy;
using davit::bridge::view;

namespace {

constexpr std::array<std::string_view, 6> host_prefixes{
    "certwatcher_", "controller_runtime_", "leader_election_", "process_", "rest_client_", "workqueue_"};

// A label's name is a metric's name without colons. The library's own check has another signature in each
// version.
bool is_label_name(const std::string& name) {
  return prometheus::CheckMetricName(name) && name.find(':') == std::string::npos;
}

void check_spec(const davit_metric_spec& spec) {
  const std::string name = copy(spec.name);
  const auto reject = [&](std::string_view why) {
    throw Error(Code::Invalid, concat("metric ", davit::quote(name), ": ", why));
  };
  if (!prometheus::CheckMetricName(name)) reject("that is not a valid name");
  if (std::ranges::any_of(host_prefixes, [&](auto prefix) { return name.starts_with(prefix); })) {
    reject("its prefix is reserved for the host's own metrics");
  }
  for (const davit_str label : std::span(spec.labels, spec.label_count)) {
    if (!is_label_name(copy(label)) || (spec.type == DAVIT_METRIC_HISTOGRAM && view(label) == "le")) {
      reject(concat(davit::quote(view(label)), " is not a valid label name"));
    }
  }
  const std::span buckets(spec.buckets, spec.bucket_count);
  if (std::ranges::adjacent_find(buckets, std::greater_equal()) != buckets.end())
    reject("its buckets must be in increasing order");
  if (spec.type < DAVIT_METRIC_COUNTER || spec.type > DAVIT_METRIC_HISTOGRAM) reject("its type is unknown");
  if (spec.collect && spec.type == DAVIT_METRIC_HISTOGRAM) reject("a histogram cannot be collected");
}

}  // namespace

struct davit_metric::Family {
  /// Series that are removed together. Only the set for the family's type is used.
  struct Group {
    std::set<prometheus::Counter*> counters;
    std::set<prometheus::Gauge*> gauges;
    std::set<prometheus::Histogram*> histograms;
  };

  void remove(const Group& group) const {
    for (auto* series : group.counters) counters->Remove(series);
    for (auto* series : group.gauges) gauges->Remove(series);
    for (auto* series : group.histograms) histograms->Remove(series);
  }

  [[nodiscard]] prometheus::Labels labels_of(std::string_view name,
                                             std::span<const davit_str> label_values) const {
    if (label_values.size() != labels.size()) {
      throw Error(Code::Invalid, concat("metric ", name, " has ", labels.size(), " labels, but ",
                                        label_values.size(), " values were given"));
    }
    prometheus::Labels named;
    // Prometheus rejects a whole scrape for one byte of invalid UTF-8.
    for (std::size_t i = 0; i < label_values.size(); ++i) {
      named.emplace(labels[i], davit::valid_utf8(view(label_values[i])));
    }
    return named;
  }

  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>* counters = nullptr;
  prometheus::Family<prometheus::Gauge>* gauges = nullptr;
  prometheus::Family<prometheus::Histogram>* histograms = nullptr;
  std::vector<std::string> labels;
  std::vector<double> buckets;

  void* context = nullptr;
  decltype(davit_metric_spec::collect) collect = nullptr;
  std::mutex mutex;  // This keeps a series from being removed while it is being recorded.
  Group collected;
  std::map<std::string, Group> by_namespace;
};

davit_metric::davit_metric(const davit_metric_spec& spec)
    : name_(copy(spec.name)), family_(std::make_unique<Family>()) {
  check_spec(spec);
  Family& family = *family_;
  for (const davit_str label : std::span(spec.labels, spec.label_count)) family.labels.push_back(copy(label));
  family.buckets.assign(spec.buckets, spec.buckets + spec.bucket_count);
  family.context = spec.context;
  family.collect = spec.collect;

  std::string help = copy(spec.help);
  std::ranges::replace(help, '\n', ' ');
  const auto build = [&](auto builder) { return &builder.Name(name_).Help(help).Register(family.registry); };
  if (spec.type == DAVIT_METRIC_COUNTER) family.counters = build(prometheus::BuildCounter());
  if (spec.type == DAVIT_METRIC_GAUGE) family.gauges = build(prometheus::BuildGauge());
  if (spec.type == DAVIT_METRIC_HISTOGRAM) family.histograms = build(prometheus::BuildHistogram());
}

davit_metric::~davit_metric() = default;

const prometheus::Registry& davit_metric::registry() const {
  return family_->registry;
}

void davit_metric::record(std::span<const davit_str> label_values, double value) {
  Family& family = *family_;
  const prometheus::Labels labels = family.labels_of(name_, label_values);
  const std::scoped_lock lock(family.mutex);
  Family::Group* group = family.collect ? &family.collected : nullptr;
  if (keeps_series_by_namespace()) group = &family.by_namespace[labels.at("namespace")];
  if (family.histograms) {
    prometheus::Histogram& histogram = family.histograms->Add(labels, std::as_const(family.buckets));
    histogram.Observe(value);
    if (group) group->histograms.insert(&histogram);
  }
  if (family.counters) {
    prometheus::Counter& counter = family.counters->Add(labels);
    counter.Increment(value);
    if (group) group->counters.insert(&counter);
  }
  if (family.gauges) {
    prometheus::Gauge& gauge = family.gauges->Add(labels);
    gauge.Set(value);
    if (group) group->gauges.insert(&gauge);
  }
}

void davit_metric::remove_series(std::span<const davit_str> label_values) {
  Family& family = *family_;
  const prometheus::Labels labels = family.labels_of(name_, label_values);
  const std::scoped_lock lock(family.mutex);
  const auto of_namespace = keeps_series_by_namespace() ? family.by_namespace.find(labels.at("namespace"))
                                                        : family.by_namespace.end();
  Family::Group& group = of_namespace != family.by_namespace.end() ? of_namespace->second : family.collected;
  const auto remove = [&](auto* from, auto& members, const auto&... arguments) {
    if (!from || !from->Has(labels)) return;
    // For a series that exists, `Add` only looks it up.
    auto* const series = &from->Add(labels, arguments...);
    members.erase(series);
    from->Remove(series);
  };
  remove(family.counters, group.counters);
  remove(family.gauges, group.gauges);
  remove(family.histograms, group.histograms, family.buckets);
}

bool davit_metric::keeps_series_by_namespace() const {
  return !family_->collect && std::ranges::count(family_->labels, "namespace") > 0;
}

void davit_metric::forget_namespace(const std::string& ns) {
  const std::scoped_lock lock(family_->mutex);
  if (const auto group = family_->by_namespace.extract(ns)) family_->remove(group.mapped());
}

davit_code davit_metric::collect(davit_call* call) {
  Family& family = *family_;
  if (!family.collect) return DAVIT_OK;
  {
    const std::scoped_lock lock(family.mutex);
    family.remove(std::exchange(family.collected, {}));
  }
  return family.collect(family.context, call, this);
}
