#include "api/client.hpp"
#include "api/discovery.hpp"
#include "cache/informer_factory.hpp"
#include "client/object_client.hpp"
#include "plan/source.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <map>
#include <mutex>

namespace davit::plan {
namespace {

class ApiSource final : public Source {
 public:
  ApiSource(api::Cluster cluster, bool watches) : watches_(watches), client_(std::move(cluster)) {}

  [[nodiscard]] bool is_offline() const override { return false; }

  std::shared_ptr<const api::Resource> discover(std::string_view api_version, std::string_view kind,
                                                const os::CancelScope& scope) override {
    try {
      return discovery_.resolve(api_version, kind, scope);
    } catch (const Error& error) {
      if (error.code() != Code::NoSuchKind) throw;
      return nullptr;
    }
  }

  std::vector<std::string> versions_of(std::string_view group, std::string_view kind,
                                       const os::CancelScope& scope) override {
    std::vector<std::string> served;
    const Json list = Json::parse(client_.send({.path = "/apis"}, scope));
    for (const Json& listed : list["groups"].items()) {
      if (listed["name"] != group) continue;
      for (const Json& version : listed["versions"].items()) {
        const std::string_view api_version = version["groupVersion"].as_string();
        if (discover(api_version, kind, scope)) served.emplace_back(api_version);
      }
    }
    return served;
  }

  std::vector<json::ObjectPtr> snapshot(const api::Resource& resource, const cache::WatchSpec& spec,
                                        const os::CancelScope& scope) override {
    if (!watches_) return list(resource, spec, scope);
    const std::shared_ptr<cache::Informer> informer = caches_.acquire(spec);
    {
      const std::scoped_lock lock(mutex_);
      in_use_[spec] = informer;
    }
    // A watch that fails only logs its error and retries, while its cache is empty or stale. A list then
    // finds either the objects or the cause.
    return informer->health().is_watching() ? informer->store().list({}) : list(resource, spec, scope);
  }

  std::vector<json::ObjectPtr> list(const api::Resource& resource, const cache::WatchSpec& spec,
                                    const os::CancelScope& scope) override {
    return objects_.list(resource, spec, scope);
  }

  json::ObjectPtr get(const api::Resource& resource, const std::string& ns, const std::string& name,
                      const std::string& subresource, const os::CancelScope& scope) override {
    try {
      return objects_.perform(resource, {.ns = ns, .name = name, .subresource = subresource}, scope);
    } catch (const Error& error) {
      if (!error.is_not_found()) throw;
      return nullptr;
    }
  }

  std::string get_path(const std::string& path, std::size_t max_bytes,
                       const os::CancelScope& scope) override {
    return objects_.get_path(path, max_bytes, scope);
  }

  json::ObjectPtr review(const api::Resource& resource, const client::Operation& operation,
                         const os::CancelScope& scope) override {
    if (!is_review(resource.group) || operation.verb != client::Operation::Verb::Create)
      throw Error(Code::Invalid, concat("a plan cannot send this request for a ", resource.kind));
    return objects_.perform(resource, operation, scope);
  }

  void stop_unused_watches() override {
    const std::scoped_lock lock(mutex_);
    kept_ = std::exchange(in_use_, {});
  }

 private:
  using Informers = std::map<cache::WatchSpec, std::shared_ptr<cache::Informer>>;

  const bool watches_;
  api::Client client_;
  api::Discovery discovery_{client_};
  cache::InformerFactory caches_{client_, discovery_};
  client::ObjectClient objects_{client_, discovery_, caches_};
  std::mutex mutex_;
  /// The watches of the last plan, and those of the current one.
  Informers kept_;
  Informers in_use_;
};

}  // namespace

std::unique_ptr<Source> make_api_source(api::Cluster cluster, bool watches) {
  return std::make_unique<ApiSource>(std::move(cluster), watches);
}

}  // namespace davit::plan
