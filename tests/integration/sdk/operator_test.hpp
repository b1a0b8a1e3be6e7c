#pragma once

#include "fixture.hpp"

#include <davit/metadata.hpp>

#include <optional>

namespace davit::test {

/// A namespace, and a host that is scoped to it.
class OperatorTest : public testing::Test {
 protected:
  void start(const Json& plugins, HostOptions options = {}) {
    options.config.set("plugins", plugins).set("leaderElection", {{"enabled", false}});
    options.config.edit("cluster").edit("namespaces").push(ns);
    host.emplace(cluster, options);
  }

  [[nodiscard]] std::string path(std::string_view api_version, std::string_view rest) const {
    return concat(api_version == "v1" ? "/api/" : "/apis/", api_version, "/namespaces/", ns, "/", rest);
  }

  /// Waits until the Ready condition of an object has that reason for its generation, and returns its
  /// message.
  std::string wait_for_reason(const std::string& object, std::string_view reason) {
    Json ready;
    must(eventually(
        [&] {
          const Json stored = cluster.get(object);
          ready = condition(stored, "Ready");
          const bool is_current = ready["observedGeneration"].is_null() ||
                                  ready["observedGeneration"] == stored["metadata"]["generation"];
          return is_current ? ready : Json();
        },
        includes({{"reason", reason}})));
    return std::string(ready["message"].as_string());
  }

  /// Makes the host reconcile an object that many more times, and waits for that.
  void reconcile_again(const std::string& object, int times = 1) {
    for (int i = 0; i < times; ++i) {
      const auto count = [&] { return host->metric("controller_runtime_reconcile_total").value_or(0); };
      const double before = count();
      cluster.patch(object, {{"metadata", {{"annotations", {{"again", std::to_string(++touches_)}}}}}});
      must(eventually(count, testing::Gt(before)));
    }
  }

  ControlPlane& cluster = cluster_with_crds();
  const std::string ns = cluster.fresh_namespace();
  Catalog catalog;
  std::optional<Host> host;

 private:
  int touches_ = 0;
};

}  // namespace davit::test
