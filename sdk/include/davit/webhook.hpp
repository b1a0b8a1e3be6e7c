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

/// An admission request. It is valid until the webhook returns.
class Review {
 public:
  Review(davit_call* call, const davit_review& raw) noexcept : call_(call), raw_(raw) {}

  /// "CREATE", "UPDATE", "DELETE" or "CONNECT".
  [[nodiscard]] std::string_view operation() const noexcept;
  /// Use this for the namespace, because a new object's own metadata may lack it.
  [[nodiscard]] std::string_view ns() const noexcept;
  /// The name is empty for an object that is created with `generateName`.
  [[nodiscard]] std::string_view name() const noexcept;
  [[nodiscard]] std::string_view subresource() const noexcept;
  /// In a dry run, the host makes the webhook's own writes dry runs too, and drops its Events.
  [[nodiscard]] bool dry_run() const noexcept { return raw_.dry_run != 0; }

  // Each of the next three is parsed on first use.

  /// Returns null for a DELETE.
  [[nodiscard]] const Json& object() const;
  /// Returns null for a CREATE.
  [[nodiscard]] const Json& old_object() const;
  /// Returns the whole AdmissionRequest, which has `userInfo` and other fields.
  [[nodiscard]] const Json& request() const;

  /// Adds a warning for the client, whether the request is allowed or denied.
  void warn(std::string_view text) const;

 private:
  davit_call* call_;
  const davit_review& raw_;
  mutable std::optional<Json> object_;
  mutable std::optional<Json> old_object_;
  mutable std::optional<Json> request_;
};

/// A webhook's decision. If the webhook throws instead, the request is denied, or with `ignore_failure` it is
/// allowed unchanged.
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

/// Edits `object`, from which the SDK computes the patch. A mutator must be idempotent, because it can be
/// called again on its own result.
using Mutator = std::function<Verdict(Context&, const Review&, Json& object)>;
using Validator = std::function<Verdict(Context&, const Review&)>;
/// Edits `object` to fit `api_version`. The SDK then sets its apiVersion. The result must depend only on the
/// arguments.
using Converter = std::function<void(Json& object, std::string_view api_version)>;

struct WebhookOptions {
  std::vector<std::string_view> operations{"CREATE", "UPDATE"};
  std::string_view subresource;
  /// The objectSelector and the namespaceSelector, as label selector strings.
  std::string_view labels;
  std::string_view namespace_labels;
  /// The matchConditions, as names and CEL expressions that must all hold. With them, an outage of the host
  /// blocks only the requests that they match.
  std::vector<std::pair<std::string_view, std::string_view>> conditions;
  /// Sets `failurePolicy: Ignore`, which allows a request if the webhook fails or cannot be reached.
  bool ignore_failure = false;
  /// Sets `reinvocationPolicy: IfNeeded`, which calls a mutator again if a later one has changed the object.
  bool reinvoke = false;
  /// Set this if the webhook writes to the cluster.
  bool has_side_effects = false;
  /// The timeout must be from 1 to 30 seconds.
  std::chrono::seconds timeout{10};
  /// The default path is "/" followed by the webhook's name.
  std::string_view path;
};

}  // namespace davit
