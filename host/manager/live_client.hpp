#pragma once

#include "client/cluster_client.hpp"

#include <string>
#include <utility>

namespace davit::api {
class Client;
}
namespace davit::client {
class ObjectClient;
}
namespace davit::events {
class EventRecorder;
}

namespace davit::manager {

/// The innermost client of one plugin, which sends its requests over the host's shared connections. Its
/// writes are queued fairly with those of other plugins and namespaces. The three references must outlive it.
class LiveClient final : public client::ClusterClient {
 public:
  LiveClient(std::string plugin, api::Client& api, client::ObjectClient& objects,
             events::EventRecorder& events)
      : plugin_(std::move(plugin)), api_(api), objects_(objects), events_(events) {}

  json::ObjectPtr perform(const api::Resource& resource, const client::Operation& operation,
                          const os::CancelScope& scope) override;
  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope) override;
  std::string get_path(const std::string& path, std::size_t max_bytes, const os::CancelScope& scope) override;
  void record_event(const client::EventInput& event) override;
  [[nodiscard]] bool has_write_backlog(std::string_view ns) const override;
  [[nodiscard]] std::size_t write_limit(std::string_view ns) const override;

 private:
  const std::string plugin_;
  api::Client& api_;
  client::ObjectClient& objects_;
  events::EventRecorder& events_;
};

}  // namespace davit::manager
