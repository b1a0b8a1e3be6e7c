#include <davit/selector.hpp>

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace davit {
namespace {

[[noreturn]] void refuse_selector(std::string_view cause) {
  throw Error(Code::Invalid, concat("invalid label selector: ", cause));
}

std::string shown(std::string_view text) {
  return quote(truncate(text, 80));
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto read = std::from_chars(text.begin(), text.end(), value);
  if (read.ec != std::errc() || read.ptr != text.end()) return std::nullopt;
  return value;
}

std::string string_of(const Json& value) {
  if (!value.is_string()) refuse_selector("a key or value is no string");
  return std::string(value.as_string());
}

}  // namespace

class Selector::Parser {
 public:
  explicit Parser(std::string_view text) : rest_(trim(text)) {}

  Selector parse() {
    if (rest_.empty()) return {};
    do {
      requirement();
    } while (take(","));
    if (!rest_.empty()) expected("a comma");
    return std::move(selector_);
  }

 private:
  void requirement() {
    const bool negated = take("!");
    const std::string key = word();
    if (key.empty()) expected("a key");

    if (negated || rest_.empty() || rest_.starts_with(',')) {
      selector_.require(key, negated ? Operator::DoesNotExist : Operator::Exists);
    } else if (take("==") || take("=")) {
      selector_.require(key, Operator::In, {word()});
    } else if (take("!=")) {
      selector_.require(key, Operator::NotIn, {word()});
    } else if (take(">")) {
      selector_.require(key, Operator::GreaterThan, {word()});
    } else if (take("<")) {
      selector_.require(key, Operator::LessThan, {word()});
    } else if (take("in")) {
      selector_.require(key, Operator::In, set());
    } else if (take("notin")) {
      selector_.require(key, Operator::NotIn, set());
    } else {
      expected("an operator");
    }
  }

  std::vector<std::string> set() {
    if (!take("(")) expected("\"(\"");
    std::vector<std::string> values;
    do {
      values.push_back(word());
    } while (take(","));
    if (!take(")")) expected("a comma or \")\"");
    return values;
  }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_ = trim(rest_.substr(token.size()));
    return true;
  }

  std::string word() {
    const std::string_view text = rest_.substr(0, rest_.find_first_of(" \t\r\n=!<>(),"));
    take(text);
    return std::string(text);
  }

  [[noreturn]] void expected(std::string_view what) const {
    refuse_selector(concat("expected ", what, " at ", rest_.empty() ? "the end" : shown(rest_)));
  }

  std::string_view rest_;
  Selector selector_;
};

Selector Selector::parse(std::string_view text) {
  return Parser(text).parse();
}

Selector Selector::from_json(const Json& selector) {
  // A selector string has no way to say "match nothing", so a contradiction is used.
  if (selector.is_null()) return parse("nothing,!nothing");
  if (!selector.is_object()) refuse_selector("the schema is not an object");
  // Unknown fields are rejected, because ignoring a misspelt one would select everything.
  for (const auto& [field, value] : selector.members()) {
    if (field == "matchLabels") {
      if (!value.is_null() && !value.is_object()) refuse_selector("matchLabels is no object");
    } else if (field == "matchExpressions") {
      if (!value.is_null() && !value.is_array()) refuse_selector("matchExpressions is no array");
    } else {
      refuse_selector(concat("unknown field ", shown(field)));
    }
  }

  Selector result;
  for (const auto& [key, value] : selector["matchLabels"].members()) {
    result.require(key, Operator::In, {string_of(value)});
  }
  for (const Json& expression : selector["matchExpressions"].items()) result.require_expression(expression);
  return result;
}

void Selector::require_expression(const Json& expression) {
  const std::string key = string_of(expression["key"]);
  const std::string_view op = expression["operator"].as_string();
  const Json& listed = expression["values"];
  if (!listed.is_null() && !listed.is_array()) refuse_selector("values is no array");
  std::vector<std::string> values;
  for (const Json& value : listed.items()) values.push_back(string_of(value));

  if (op == "In" || op == "NotIn") {
    if (values.empty()) refuse_selector(concat(op, " needs at least one value"));
    require(key, op == "In" ? Operator::In : Operator::NotIn, std::move(values));
  } else if (op == "Exists" || op == "DoesNotExist") {
    if (!values.empty()) refuse_selector(concat(op, " takes no values"));
    require(key, op == "Exists" ? Operator::Exists : Operator::DoesNotExist);
  } else {
    refuse_selector(concat("the operator ", shown(op), " is not In, NotIn, Exists or DoesNotExist"));
  }
}

void Selector::require(std::string_view key, Operator op, std::vector<std::string> values) {
  constexpr std::size_t most_requirements = 1000;
  if (requirements_.size() == most_requirements)
    refuse_selector(concat("more than ", most_requirements, " requirements"));
  if (!is_label_key(key)) refuse_selector(concat(shown(key), " is not a label key"));
  const bool numeric = op == Operator::GreaterThan || op == Operator::LessThan;
  for (const std::string& value : values) {
    if (!is_label_value(value)) refuse_selector(concat(shown(value), " is not a label value"));
    if (numeric && !to_integer(value)) refuse_selector(concat(shown(value), " is not an integer"));
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());

  Requirement added{std::string(key), op, std::move(values)};
  const auto place = std::ranges::lower_bound(requirements_, added);
  if (place == requirements_.end() || *place != added) requirements_.insert(place, std::move(added));
}

bool Selector::Requirement::admits(std::optional<std::string_view> value) const {
  if (!value) return op == Operator::DoesNotExist || op == Operator::NotIn;
  if (op == Operator::In || op == Operator::NotIn) {
    return std::binary_search(values.begin(), values.end(), *value) == (op == Operator::In);
  }
  if (op == Operator::GreaterThan || op == Operator::LessThan) {
    const auto number = to_integer(*value);
    const auto bound = to_integer(values.front());
    return number && (op == Operator::GreaterThan ? number > bound : number < bound);
  }
  return op == Operator::Exists;
}

bool Selector::matches(const Lookup& label) const {
  return std::ranges::all_of(requirements_, [&](const Requirement& r) { return r.admits(label(r.key)); });
}

bool Selector::matches(const Json& labels) const {
  return matches([&](std::string_view key) -> std::optional<std::string_view> {
    const Json& value = labels[key];
    if (!value.is_string()) return std::nullopt;
    return value.as_string();
  });
}

std::string Selector::to_string() const {
  std::vector<std::string> parts;
  for (const auto& [key, op, values] : requirements_) {
    const std::string list = join(values, ",");
    const bool one = values.size() == 1;
    switch (op) {
      case Operator::Exists:
        parts.push_back(key);
        break;
      case Operator::DoesNotExist:
        parts.push_back(concat("!", key));
        break;
      case Operator::In:
        parts.push_back(one ? concat(key, "=", list) : concat(key, " in (", list, ")"));
        break;
      case Operator::NotIn:
        parts.push_back(one ? concat(key, "!=", list) : concat(key, " notin (", list, ")"));
        break;
      case Operator::GreaterThan:
        parts.push_back(concat(key, ">", list));
        break;
      case Operator::LessThan:
        parts.push_back(concat(key, "<", list));
        break;
    }
  }
  return join(parts, ",");
}

Json Selector::to_json() const {
  constexpr std::array<std::string_view, 4> names{"Exists", "DoesNotExist", "In", "NotIn"};
  Json selector = Json::object();
  for (const auto& [key, op, values] : requirements_) {
    if (op == Operator::GreaterThan || op == Operator::LessThan) {
      throw Error(Code::Invalid, concat("a LabelSelector cannot compare the numbers in ", quote(key)));
    }
    Json expression{{"key", key}, {"operator", names.at(static_cast<std::size_t>(op))}};
    if (!values.empty()) expression.set("values", Json::array({values.begin(), values.end()}));
    selector.edit("matchExpressions").push(std::move(expression));
  }
  return selector;
}

}  // namespace davit
