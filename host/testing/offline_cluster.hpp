#pragma once

#include "offline_client.hpp"
#include "timed_rounds.hpp"

#include <davit/json.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace davit::offline {

/// The host's side of `test::OfflineCluster`, whose header describes the methods.
class Cluster final : private bridge::PlanObserver {
 public:
  /// Takes an HTTP request and returns its response, in the form of `davit_test_http_fn`.
  using Responder = std::function<Json(const Json&)>;

  Cluster(const std::string& config_file, Responder responder);

  Json get(std::string_view path);
  Json list(std::string_view path);
  Json patch(std::string_view path, const Json& patch);
  Json remove(std::string_view path, const Json& options);
  Json apply(const Json& object, std::string_view ns);

  void advance(std::chrono::milliseconds duration);
  void restart();

  [[nodiscard]] Json requests() const { return requests_.entries(); }
  [[nodiscard]] Json effects() const { return effects_.entries(); }
  [[nodiscard]] Json errors() const;

 private:
  /// What a path names.
  struct Target {
    /// This is null if no object of that resource has been written or watched.
    std::shared_ptr<const api::Resource> resource;
    bridge::RequestAttributes attributes;
    std::string subresource;
    cache::WatchSpec selectors;
  };

  void note_effect(const std::string& plugin, std::string text) override;
  void note_timer(const std::string& controller, const Key& key, os::Duration delay) override;
  std::optional<net::Response> respond(const std::string& plugin, const net::Download& request) override;
  /// The test has scripted the failure, so it is no error.
  void note_failed_get(const std::string& /*plugin*/, std::string_view /*url*/,
                       std::string_view /*cause*/) override {}

  void start_plugins();
  Target locate(std::string_view path);
  Json write_at(std::string_view path, client::Operation operation);
  Json write(const api::Resource& resource, client::Operation operation);

  const Responder responder_;
  Journal requests_;
  Journal effects_;
  TimedRounds rounds_;
  const plan::Inputs inputs_;
  const std::unique_ptr<plan::Source> source_ = plan::make_offline_source();
  plan::LocalHost host_;
};

}  // namespace davit::offline
