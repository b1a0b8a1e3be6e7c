#pragma once

#include "client/cluster_client.hpp"
#include "plan/findings.hpp"
#include "plan/local_writer.hpp"
#include "plan/overlay.hpp"
#include "plan/source.hpp"

#include <string>
#include <utility>

namespace davit::plan {

/// The innermost client of one plugin in a plan. It reads through the overlay, answers writes locally, and
/// drops Events. A request that fails is an error of the plan, even if the plugin ignores the failure.
class PlanClient final : public client::ClusterClient {
 public:
  struct Deps {
    Source& source;
    Overlay& overlay;
    LocalWriter& writer;
    Findings& findings;
  };

  PlanClient(std::string plugin, const Deps& deps) : plugin_(std::move(plugin)), deps_(deps) {}

  json::ObjectPtr perform(const api::Resource& resource, const client::Operation& operation,
                          const os::CancelScope& scope) override;
  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope) override;
  std::string get_path(const std::string& path, std::size_t max_bytes, const os::CancelScope& scope) override;
  void record_event(const client::EventInput& /*event*/) override {}
  [[nodiscard]] bool has_write_backlog(std::string_view /*ns*/) const override { return false; }
  [[nodiscard]] std::size_t write_limit(std::string_view /*ns*/) const override { return 0; }

 private:
  json::ObjectPtr get(const api::Resource& resource, const client::Operation& operation,
                      const os::CancelScope& scope);
  json::ObjectPtr review(const api::Resource& resource, const client::Operation& operation,
                         const os::CancelScope& scope);
  auto noting_failure(const Author& author, std::string_view what, const auto& request);

  const std::string plugin_;
  const Deps deps_;
};

}  // namespace davit::plan
