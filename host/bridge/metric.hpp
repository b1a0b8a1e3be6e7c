#pragma once

#include <davit/abi/metrics.h>

#include <memory>
#include <span>
#include <string>

namespace prometheus {
class Registry;
}

/// One metric family of a plugin. This class is thread-safe.
struct davit_metric {
 public:
  /// Throws `Code::Invalid` for an invalid name, label or bucket.
  explicit davit_metric(const davit_metric_spec& spec);
  ~davit_metric();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const prometheus::Registry& registry() const;

  /// These two throw `Code::Invalid` for the wrong number of label values.
  void record(std::span<const davit_str> label_values, double value);
  void remove_series(std::span<const davit_str> label_values);

  /// If the metric has a collector, removes its series and runs the collector to record new ones.
  davit_code collect(davit_call* call);

  /// Returns whether the metric has the label `namespace` and keeps its series from one scrape to the next.
  [[nodiscard]] bool keeps_series_by_namespace() const;
  void forget_namespace(const std::string& ns);

 private:
  struct Family;

  std::string name_;
  std::unique_ptr<Family> family_;
};
