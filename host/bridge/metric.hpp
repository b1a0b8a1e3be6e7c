#pragma once

#include <davit/abi/metrics.h>

#include <memory>
#include <span>
#include <string>

namespace prometheus {
class Registry;
}

/// One family of a plugin's series. Safe from any thread.
struct davit_metric {
 public:
  /// Throws `Code::Invalid` for a bad name, label or bucket.
  explicit davit_metric(const davit_metric_spec& spec);
  ~davit_metric();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const prometheus::Registry& registry() const;

  /// Throws `Code::Invalid` for the wrong number of values.
  void record(std::span<const davit_str> label_values, double value);

  /// If the plugin works this metric out at each scrape, drops its series and has it record new ones.
  davit_code collect(davit_call* call);

  /// Whether it has the label `namespace`, and keeps its series from one scrape to the next.
  [[nodiscard]] bool keeps_series_by_namespace() const;
  void forget_namespace(const std::string& ns);

 private:
  struct Family;

  std::string name_;
  std::unique_ptr<Family> family_;
};
