#include "operator/api/input_path.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <charconv>

namespace kuberik {
namespace {

[[noreturn]] void throw_invalid(const std::string& why) {
  throw davit::Error(davit::Code::Invalid, why);
}

std::vector<std::string> split_at_dots(std::string_view text) {
  std::vector<std::string> steps(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '.') {
      steps.emplace_back();
    } else if (text.substr(i).starts_with("\\.")) {
      steps.back() += text[++i];
    } else {
      steps.back() += text[i];
    }
  }
  return steps;
}

const Json* child_at(const Json& value, const std::string& step) {
  if (!value.is_array()) return value.contains(step) ? &value[step] : nullptr;
  std::size_t index = 0;
  const char* const end = step.data() + step.size();
  const auto [stop, error] = std::from_chars(step.data(), end, index);
  return stop == end && error == std::errc() && index < value.size() ? &value.item(index) : nullptr;
}

}  // namespace

InputPath::InputPath(std::string_view text) : steps_(split_at_dots(text)), length_(steps_.back() == "#") {
  if (length_) steps_.pop_back();
  for (const std::string& step : steps_) {
    if (step.empty()) throw_invalid("has an empty key");
    // These characters are operators in GJSON. Treating them as part of a key would give a different result
    // from GJSON's, so they are rejected.
    const std::size_t special = step.find_first_of("@![{") == 0 ? 0 : step.find_first_of("*?|#\\");
    if (special != std::string::npos) {
      throw_invalid(davit::concat(davit::quote(step.substr(special, 1)),
                                  " is not supported there: use keys, indexes, \\. and a final #"));
    }
  }
}

std::optional<std::string> InputPath::read(const Json& input) const {
  const Json* value = &input;
  for (const std::string& step : steps_) {
    value = child_at(*value, step);
    if (!value) return std::nullopt;
  }
  if (length_) return value->is_array() ? std::optional(davit::concat(value->size())) : std::nullopt;
  return value->is_string() ? std::string(value->as_string()) : value->dump();
}

}  // namespace kuberik
