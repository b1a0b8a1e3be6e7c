#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace davit {

class Json;

/// The sort of an error, for code to branch on. The values are those of `davit_code` in the C ABI.
enum class Code : std::int32_t {
  Failed = 1,          ///< Any error that has no code of its own.
  Invalid = 2,         ///< The input was invalid, and nothing was done.
  Refused = 3,         ///< The API server returned an error. See `Error::status`.
  Unreachable = 4,     ///< There was no response, and nothing can have changed.
  OutcomeUnknown = 5,  ///< A write was sent but got no response, so it may have happened.
  TimedOut = 6,        ///< The deadline passed, and nothing can have changed.
  Cancelled = 7,       ///< The work was cancelled, and nothing can have changed.
  NoSuchKind = 8,      ///< The API server does not serve the kind.
  NotSynced = 9,       ///< The cache has not synced yet.
  Undeclared = 10,     ///< The plugin did not declare the RBAC rule that the call needs.
};

/// The exception that the host and the SDK throw.
class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message);
  /// Constructs a `Code::Refused` error that keeps the API server's Status object.
  Error(const std::string& message, Json status);

  /// Returns the same error, with "`context`: " before its message.
  [[nodiscard]] Error within(std::string_view context) const;

  [[nodiscard]] Code code() const noexcept { return code_; }
  /// Returns the API server's Status, or null unless the code is `Refused`.
  [[nodiscard]] const Json& status() const noexcept;
  /// Returns the HTTP code of the Status, or 0.
  [[nodiscard]] int http_code() const noexcept;
  /// Returns the reason of the Status, such as "NotFound", or an empty string.
  [[nodiscard]] std::string_view reason() const noexcept;
  /// Returns whether the Status lists a cause with that reason, such as "NamespaceTerminating".
  [[nodiscard]] bool has_cause(std::string_view cause) const noexcept;

  [[nodiscard]] bool is_not_found() const noexcept { return reason() == "NotFound"; }
  [[nodiscard]] bool is_conflict() const noexcept { return reason() == "Conflict"; }
  [[nodiscard]] bool is_already_exists() const noexcept { return reason() == "AlreadyExists"; }
  /// Returns whether the API server will never accept the object as it is, so that a retry is useless.
  [[nodiscard]] bool is_rejection() const noexcept {
    return http_code() == 400 || http_code() == 413 || http_code() == 422;
  }

 private:
  Code code_;
  std::shared_ptr<const Json> status_;  // The Status is shared, because copying an exception must not throw.
};

}  // namespace davit
