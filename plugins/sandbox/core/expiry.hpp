#pragma once

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <optional>
#include <string>

namespace sandbox {

/// When a Sandbox expires, and what happens to it then.
struct Expiry {
  static Expiry of(const davit::Json& sandbox, davit::Time now);

  /// The earlier of `shutdownTime` and the end of `davit/delete-after-suspended`.
  std::optional<davit::Time> time;
  bool has_passed = false;
  /// Whether the Sandbox itself is to be deleted, and not only its Pod and Service.
  bool deletes_sandbox = false;
  /// Why `shutdownTime` does not parse. It is empty if there was no error.
  std::string error;
};

}  // namespace sandbox
