#pragma once

#include "api/client.hpp"
#include "api/discovery.hpp"
#include "cache/informer_factory.hpp"
#include "support/scripted_server.hpp"

#include <davit/json.hpp>

#include <atomic>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

namespace davit::test {

/// Returns a Pod in the namespace "n". Its UID is its name, unless one is given.
Json pod(std::string_view name, std::string_view version, std::string_view uid = {});
Json owned(Json object, std::string_view owner);
json::ObjectPtr object_of(const Json& json);

/// Describes a change, as in "add a@1", "update a@2" or "delete a@2".
std::string describe(const cache::Change& change);
std::vector<std::string> describe(const std::vector<cache::Change>& changes);
/// Returns each object's name and resourceVersion, as in "a@1".
std::vector<std::string> names(const std::vector<json::ObjectPtr>& objects);

std::string event(std::string_view type, const Json& object);
Json status(int code, std::string_view reason);

Script page(std::string_view version, Json::Array items, std::string_view next = {});
/// Returns a watch that sends `text` and ends.
Script events(std::string text);
Script refuse(const Json& failure);

/// A server that answers discovery for Pods, and every other request with the next step of a script.
/// When the script has run out, requests wait for more.
class ScriptedApi {
 public:
  explicit ScriptedApi(const cache::WatchTiming& timing = quick_timing());

  /// Returns the default timing, with its delays cut to milliseconds.
  static cache::WatchTiming quick_timing();

  void script(std::vector<Script> steps);
  void set_serves_pods(bool serves) { serves_pods_ = serves; }
  /// Sets the answer to a list that only asks for the current resourceVersion.
  void set_current_version(int version) { current_version_ = version; }
  [[nodiscard]] std::size_t unserved_steps();
  /// Starts the informer, and records its changes.
  cache::Informer& watch(const cache::WatchSpec& spec = {"v1", "Pod"});

  [[nodiscard]] std::vector<std::string> changes();
  /// Returns all requests except discovery and those for the current resourceVersion.
  [[nodiscard]] std::vector<Received> requests() const;
  /// Describes `requests()`, as in "list", "list from TOKEN" and "watch 5".
  [[nodiscard]] std::vector<std::string> steps() const;

  [[nodiscard]] ScriptedServer& server() { return server_; }
  [[nodiscard]] api::Client& client() { return client_; }
  [[nodiscard]] api::Discovery& discovery() { return discovery_; }
  [[nodiscard]] cache::InformerFactory& factory() { return factory_; }

 private:
  void answer(Exchange& exchange);

  std::atomic<bool> serves_pods_ = true;
  std::atomic<int> current_version_ = 1000;
  std::mutex mutex_;
  std::deque<Script> script_;
  std::mutex changes_mutex_;
  std::vector<std::string> changes_;
  ScriptedServer server_;
  api::Client client_;
  api::Discovery discovery_;
  cache::InformerFactory factory_;
  std::shared_ptr<cache::Informer> informer_;
  os::Cleanup subscription_;
};

}  // namespace davit::test
