#pragma once

#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

#include <string>
#include <utility>

namespace davit::api {
class Client;
}

namespace davit::client {

/// Sets the label and the owner reference of the objects that a host creates for itself. This class is
/// thread-safe.
///
/// With `by_roles`, their owner is the Role or ClusterRole that has the host's name. Uninstalling the host
/// deletes its roles, and the garbage collector then deletes these objects.
class OwnerRefSetter {
 public:
  OwnerRefSetter(api::Client& client, std::string host, bool by_roles)
      : client_(client), host_(std::move(host)), by_roles_(by_roles) {}

  /// Adds the host's label to `object`. With `by_roles` it also adds the owner, unless the object has one.
  /// Throws if the role cannot be read.
  void mark(Json& object, const os::CancelScope& scope) const;

 private:
  api::Client& client_;
  const std::string host_;
  const bool by_roles_;
};

}  // namespace davit::client
