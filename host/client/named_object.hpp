#pragma once

#include "api/request.hpp"
#include "cache/informer.hpp"
#include "os/cancel_scope.hpp"
#include "os/cleanup.hpp"

#include <davit/json.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace davit::api {
class Client;
}
namespace davit::cache {
class Registry;
}

namespace davit::client {

/// Requests about one object, in the forms that RBAC can limit to its name. Every write is conditional.
class NamedObject {
 public:
  struct Watch {
    std::shared_ptr<cache::Informer> informer;
    os::Cleanup subscription;
  };

  NamedObject(api::Client& client, api::Resource resource, std::string ns, std::string name)
      : client_(client), resource_(std::move(resource)), ns_(std::move(ns)), name_(std::move(name)) {}

  /// The webhook configuration of a host.
  static NamedObject configuration(api::Client& client, const std::string& host, bool mutating);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// For people: "Secret a/b".
  [[nodiscard]] std::string title() const;
  /// An object with nothing but its type and name.
  [[nodiscard]] Json blank() const;

  /// `keep` is that of a `cache::WatchSpec`.
  Watch watch(cache::Registry& caches, std::vector<std::string> keep, cache::Informer::Handler handler) const;

  /// Null if there is none.
  [[nodiscard]] Json read(const os::CancelScope& scope) const;
  /// Replaces the version that `object` states, or creates it if it states none. Returns the new version.
  std::string save(const Json& object, const os::CancelScope& scope) const;
  /// Sends only what differs between the two, which need not be whole.
  void patch(const Json& before, const Json& after, const os::CancelScope& scope) const;
  void remove(std::string_view version, const os::CancelScope& scope) const;

 private:
  [[nodiscard]] std::string path() const { return resource_.object_path(ns_, name_); }

  api::Client& client_;
  api::Resource resource_;
  std::string ns_;
  std::string name_;
};

}  // namespace davit::client
