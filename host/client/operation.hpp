#pragma once

#include "api/request.hpp"

#include <davit/json.hpp>
#include <davit/key.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace davit::client {

/// A request about one object.
struct Operation {
  enum class Verb : std::uint8_t {
    Get,
    Create,
    Update,
    MergePatch,
    JsonPatch,
    StrategicPatch,
    Apply,
    Delete
  };

  Verb verb = Verb::Get;
  std::string ns;
  std::string name;
  std::string subresource;
  std::string body;
  std::string field_manager = "davit";
  bool dry_run = false;
  /// If this is true, an unknown or duplicate field fails the write.
  bool strict = false;
  /// If this is false, an apply fails instead of taking over another manager's field.
  bool force = true;

  // A delete has these preconditions, where they are not empty, and this propagation policy.
  std::string uid;
  std::string version;
  /// The policy is always sent, because deleting a Job orphans its Pods by default.
  std::string propagation = "Background";
  std::optional<std::int64_t> grace_period_seconds;

  /// Among one plugin's queued writes, those of higher priority are sent first.
  std::int32_t priority = 0;
  /// The key whose reconcile makes the request, if a reconcile does. `field_manager` then names its
  /// controller.
  Key key;
  /// See `api::Request::before_send`.
  std::function<void()> before_send;
  /// See `api::Request::on_field_warning`.
  std::function<void(const std::string&)> on_field_warning;
};

/// Returns an update of `object` if it has a resourceVersion, and otherwise its creation.
Operation create_or_update(const Json& object);

/// Returns the HTTP request for an operation. Throws `Code::Invalid` for a name that is not a valid path
/// segment.
api::Request to_request(const api::Resource& resource, const Operation& operation);

}  // namespace davit::client
