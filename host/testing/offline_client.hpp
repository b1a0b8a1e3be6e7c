#pragma once

#include "client/cluster_client.hpp"
#include "plan/local_host.hpp"

#include <davit/json.hpp>

#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace davit::offline {

/// A list to which any thread may add.
class Journal {
 public:
  void add(Json entry) {
    const std::scoped_lock lock(mutex_);
    entries_.push_back(std::move(entry));
  }

  [[nodiscard]] Json entries() const {
    const std::scoped_lock lock(mutex_);
    return Json::array(entries_);
  }

 private:
  mutable std::mutex mutex_;
  Json::Array entries_;
};

/// Wraps a plugin's client in a test with no cluster. It lists the requests, stores the Events, and makes the
/// RBAC checks that depend on the stored object, which a running host leaves to the API server.
class OfflineClient final : public client::ClientWrapper {
 public:
  OfflineClient(std::shared_ptr<ClusterClient> inner, const bridge::Instance& plugin, plan::LocalHost& host,
                Journal& requests)
      : ClientWrapper(std::move(inner)), plugin_(plugin), host_(host), requests_(requests) {}

  json::ObjectPtr perform(const api::Resource& resource, const client::Operation& operation,
                          const os::CancelScope& scope) override;
  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope) override;
  void record_event(const client::EventInput& event) override;

 private:
  void authorize(const api::Resource& resource, const client::Operation& operation, const Json& current,
                 const os::CancelScope& scope) const;
  void require(const bridge::RequestAttributes& attributes, std::string_view purpose) const;

  const bridge::Instance& plugin_;
  plan::LocalHost& host_;
  Journal& requests_;
};

}  // namespace davit::offline
