#include "webhook/parse_budget.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::webhook {

std::size_t count_values(std::string_view json, std::size_t levels) {
  std::size_t upper = 0;
  std::size_t current = 0;
  std::size_t largest = 0;
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char byte = json[at];
    if (byte == '"') in_string = !in_string;
    if (in_string) {
      if (byte == '\\') ++at;
    } else if (byte == '{' || byte == '[' || byte == ',') {
      // Each value follows one of these three characters.
      if (byte != ',') ++depth;
      largest = std::max(largest, depth > levels ? ++current : current = 0);
      if (depth <= levels) ++upper;
    } else if ((byte == '}' || byte == ']') && depth > 0) {
      --depth;
    }
  }
  return upper + largest;
}

os::Cleanup ParseBudget::reserve(std::string_view body, std::size_t levels, const os::CancelScope& scope) {
  if (body.size() <= small_body_bytes) return {};
  const std::size_t values = count_values(body, levels);
  if (values > max_values_in_a_request)
    throw Error(Code::Invalid, concat("the request has more than ", max_values_in_a_request, " JSON values"));
  std::unique_lock lock(mutex_);
  if (!scope.wait(freed_, lock, [&] { return taken_ + values <= max_values_at_once; })) scope.check();
  taken_ += values;
  return os::Cleanup([this, values] {
    const std::scoped_lock freeing(mutex_);
    taken_ -= values;
    freed_.notify_all();
  });
}

}  // namespace davit::webhook
