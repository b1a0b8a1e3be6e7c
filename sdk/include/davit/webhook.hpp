#pragma once

#include <davit/context.hpp>
#include <davit/json.hpp>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit {

/// A request that the API server asks a webhook about. It lasts until the webhook returns.
class Review {
 public:
  Review(davit_call* call, const davit_review& raw) noexcept : call_(call), raw_(raw) {}

  /// "CREATE", "UPDATE", "DELETE" or "CONNECT".
  [[nodiscard]] std::string_view operation() const noexcept;
  /// Use this one: a new object's own metadata may lack it.
  [[nodiscard]] std::string_view ns() const noexcept;
  /// Empty under `generateName`.
  [[nodiscard]] std::string_view name() const noexcept;
  [[nodiscard]] std::string_view subresource() const noexcept;
  /// If so, the host makes the webhook's own writes dry runs too, and drops its events.
  [[nodiscard]] bool dry_run() const noexcept { return raw_.dry_run != 0; }

  // Each is parsed on first use.

  /// Null on a delete.
  [[nodiscard]] const Json& object() const;
  /// Null on a create.
  [[nodiscard]] const Json& old_object() const;
  /// The whole AdmissionRequest, for `userInfo` and the like.
  [[nodiscard]] const Json& request() const;

  /// Shows the client a warning, whatever the verdict.
  void warn(std::string_view text) const;

 private:
  davit_call* call_;
  const davit_review& raw_;
  mutable std::optional<Json> object_;
  mutable std::optional<Json> old_object_;
  mutable std::optional<Json> request_;
};

/// Throwing instead rejects the request, or lets it pass unchanged if the webhook ignores failures.
struct Verdict {
  std::optional<std::string> denial;
  int http_code = 0;
};

inline Verdict allow() {
  return {};
}

inline Verdict deny(std::string message, int http_code = 403) {
  return {std::move(message), http_code};
}

/// Edits `object`, from which the SDK works out the patch. It can be called again on its own result, and
/// must then change nothing.
using Mutator = std::function<Verdict(Context&, const Review&, Json& object)>;
using Validator = std::function<Verdict(Context&, const Review&)>;
/// Edits `object` to fit `api_version`, which the SDK then sets. It must depend on its arguments alone.
using Converter = std::function<void(Json& object, std::string_view api_version)>;

struct WebhookOptions {
  std::vector<std::string_view> operations{"CREATE", "UPDATE"};
  std::string_view subresource;
  /// Label selectors, for the object and for its namespace.
  std::string_view labels;
  std::string_view namespace_labels;
  /// Names, and CEL expressions that must all hold. With them, an outage blocks only what they match.
  std::vector<std::pair<std::string_view, std::string_view>> conditions;
  /// Let a request pass when the webhook fails or cannot be reached.
  bool ignore_failure = false;
  /// Call a mutator again if a later one has changed the object.
  bool reinvoke = false;
  /// It writes to the cluster.
  bool has_side_effects = false;
  /// From 1 to 30 seconds.
  std::chrono::seconds timeout{10};
  /// Default: "/" and the webhook's name.
  std::string_view path;
};

}  // namespace davit
