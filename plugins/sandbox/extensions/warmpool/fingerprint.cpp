#include "sandbox/extensions/warmpool/fingerprint.hpp"

#include <davit/error.hpp>
#include <davit/quantity.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace sandbox {
namespace {

using davit::Json;

// Go's `omitempty` drops these fields when they are false or 0, so a Sandbox that agent-sandbox created can
// lack them although its template has them. For other fields, such as allowPrivilegeEscalation, false differs
// from absent.
constexpr std::array<std::string_view, 13> zero_is_absent{
    "failureThreshold",    "hostIPC",        "hostNetwork", "hostPID", "hostPort",
    "initialDelaySeconds", "periodSeconds",  "readOnly",    "stdin",   "stdinOnce",
    "successThreshold",    "timeoutSeconds", "tty"};

bool counts_as_absent(std::string_view key, const Json& value) {
  if (value.is_string()) return value.as_string().empty() || (key == "divisor" && value == "0");
  if (value.is_bool() || value.is_number()) {
    return !value.as_bool() && value.as_double() == 0 && std::ranges::count(zero_is_absent, key) > 0;
  }
  return value.empty();
}

Json canonical_quantity(const Json& value) {
  try {
    // A Quantity of zero takes on the suffix format (binary or decimal) of whatever is added to it. Adding to
    // 1 and subtracting it again gives every value the same format.
    const davit::Quantity one(1);
    return (one + davit::Quantity::from_json(value) - one).to_string();
  } catch (const davit::Error&) {
    return value;
  }
}

Json canonical(const Json& value, bool holds_quantities = false) {
  if (!value.is_array() && !value.is_object()) return value;
  Json result;
  for (const Json& item : value.items()) result.push(canonical(item));
  for (const auto& [key, member] : value.members()) {
    const bool is_quantity = holds_quantities || key == "sizeLimit" || key == "divisor";
    Json reduced = is_quantity ? canonical_quantity(member)
                               : canonical(member, key == "limits" || key == "requests" || key == "overhead");
    if (!counts_as_absent(key, reduced)) result.set(key, std::move(reduced));
  }
  return result;
}

}  // namespace

std::size_t fingerprint(const Json& spec) {
  Json volumes;
  for (const Json& entry : spec["volumeClaimTemplates"].items()) {
    volumes.push(Json::array({entry["metadata"]["name"], canonical(entry["spec"])}));
  }
  return std::hash<std::string>()(
      Json::array({canonical(spec["podTemplate"]["spec"]), volumes, spec["service"]}).dump());
}

}  // namespace sandbox
