#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace davit {

class Json;

/// What went wrong, to branch on. The values are those of `davit_code` in the C ABI.
enum class Code : std::int32_t {
  Failed = 1,          ///< Anything that has no code of its own.
  Invalid = 2,         ///< Bad input, refused before anything was done.
  Refused = 3,         ///< The API server answered with an error: see `Error::status`.
  Unreachable = 4,     ///< No answer came, and nothing can have changed.
  OutcomeUnknown = 5,  ///< A write was sent but not answered, so it may or may not have happened.
  TimedOut = 6,        ///< The deadline passed, and nothing can have changed.
  Cancelled = 7,       ///< The work was cancelled, and nothing can have changed.
  NoSuchKind = 8,      ///< The API server does not serve the kind.
  NotSynced = 9,       ///< The cache has not been filled yet.
  Undeclared = 10,     ///< The plugin did not declare the right that the call needs.
};

/// The exception that the host and the SDK throw.
class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message);
  /// A `Code::Refused` that keeps the server's Status object.
  Error(const std::string& message, Json status);

  /// The same error, with "`context`: " before its message.
  [[nodiscard]] Error within(std::string_view context) const;

  [[nodiscard]] Code code() const noexcept { return code_; }
  /// The server's Status, or null unless the code is `Refused`.
  [[nodiscard]] const Json& status() const noexcept;
  /// The Status' HTTP code, or 0.
  [[nodiscard]] int http_code() const noexcept;
  /// The Status' reason, such as "NotFound", or nothing.
  [[nodiscard]] std::string_view reason() const noexcept;
  /// Whether the Status lists a cause with that reason, such as "NamespaceTerminating".
  [[nodiscard]] bool has_cause(std::string_view cause) const noexcept;

  [[nodiscard]] bool is_not_found() const noexcept { return reason() == "NotFound"; }
  [[nodiscard]] bool is_conflict() const noexcept { return reason() == "Conflict"; }
  [[nodiscard]] bool is_already_exists() const noexcept { return reason() == "AlreadyExists"; }
  /// Whether the API server will never take the object as it is, so that trying again is of no use.
  [[nodiscard]] bool is_rejection() const noexcept {
    return http_code() == 400 || http_code() == 413 || http_code() == 422;
  }

 private:
  Code code_;
  std::shared_ptr<const Json> status_;  // Shared, because copying an exception must not throw.
};

}  // namespace davit
