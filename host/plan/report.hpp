#pragma once

#include <davit/json.hpp>
#include <davit/key.hpp>

#include <compare>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace davit::plan {

/// Says who wanted a write.
struct Author {
  std::string plugin;
  /// The name of a controller or a webhook.
  std::string controller;
  /// This is empty outside a reconcile.
  Key key;

  friend std::strong_ordering operator<=>(const Author&, const Author&) = default;
};

/// The sum of all writes to one object and subresource.
struct Write {
  enum class Verb : std::uint8_t { Create, Update, Delete };

  [[nodiscard]] bool is_status() const { return subresource == "status"; }
  [[nodiscard]] std::string_view verb_name() const;
  /// Returns "KIND NAMESPACE/NAME", followed by the subresource if there is one.
  [[nodiscard]] std::string title() const;

  Verb verb = Verb::Update;
  std::string api_version;
  std::string kind;
  std::string ns;
  std::string name;
  std::string subresource;
  /// The authors are in the order of their first writes. There is at least one.
  std::vector<Author> authors;
  /// `before` is null for a create, and both are null for a delete. Neither has the values of a Secret, or
  /// the metadata that the API server sets.
  Json before;
  Json after;
  /// If the plan creates the object, this identifies it by the key that wanted it. It stays the same from one
  /// plan to the next, even if the object's name is random.
  std::string origin;
};

/// Something that a plugin would do outside the API.
struct Effect {
  std::string plugin;
  std::string text;

  friend bool operator==(const Effect&, const Effect&) = default;
};

/// An error or a warning. The parts of `author` that do not apply are empty.
struct Problem {
  Author author;
  std::string message;

  /// Returns the message, after the plugin, controller and key.
  [[nodiscard]] std::string to_string() const;

  friend std::strong_ordering operator<=>(const Problem&, const Problem&) = default;
};

/// The result of a plan.
struct Report {
  [[nodiscard]] Json to_json() const;
  /// Returns 1 if there is an error, or else 3 if anything would change, or else 0.
  [[nodiscard]] int exit_status() const;

  std::vector<Write> writes;
  std::vector<Effect> effects;
  /// Each error means that the plugins might do more than the plan lists, or something else.
  std::set<Problem> errors;
  /// These are the warnings of webhooks, and what the plan had to assume.
  std::set<Problem> warnings;
  /// The enabled plugins that were not started, because they do not declare that they support plans.
  std::vector<std::string> skipped;
};

/// Says why a plugin is in `Report::skipped`.
inline constexpr std::string_view reason_for_skipping =
    "it does not declare that it supports plans; if it changes nothing outside the API, name it with "
    "--plugin";

}  // namespace davit::plan
