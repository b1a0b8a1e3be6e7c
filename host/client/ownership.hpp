#pragma once

#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

#include <string>
#include <utility>

namespace davit::api {
class Client;
}

namespace davit::client {

/// Marks the objects that a host makes for itself. Safe from any thread.
///
/// With `by_roles` they become dependents of the Role or ClusterRole that has the host's name. Whatever
/// uninstalls the host removes its roles, and the garbage collector then removes the rest.
class Ownership {
 public:
  Ownership(api::Client& client, std::string host, bool by_roles)
      : client_(client), host_(std::move(host)), by_roles_(by_roles) {}

  /// Adds the host's label, and an owner unless there is one. Throws if the role cannot be read.
  void mark(Json& object, const os::CancelScope& scope) const;

 private:
  api::Client& client_;
  const std::string host_;
  const bool by_roles_;
};

}  // namespace davit::client
