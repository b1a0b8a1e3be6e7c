#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/handles.hpp"
#include "bridge/instance.hpp"
#include "bridge/tables.hpp"
#include "json/shallow_json.hpp"

#include <davit/kind.hpp>
#include <davit/names.hpp>

#include <algorithm>
#include <array>

namespace davit::bridge {
namespace {

void expect(bool holds, std::string_view what) {
  if (!holds) throw Error(Code::Invalid, std::string(what));
}

bool is_absent_or_one_of(const Json& value, std::string_view first, std::string_view second) {
  return value.is_null() || value == first || value == second;
}

// Validates a webhook during setup, so that `davit check` reports errors. The API server would reject the
// whole configuration, and with it every other plugin's webhooks.
void check(const webhook::Webhook& hook) {
  constexpr std::array<std::string_view, 9> known{
      "failurePolicy",      "matchConditions", "matchPolicy", "namespaceSelector", "objectSelector",
      "reinvocationPolicy", "rules",           "sideEffects", "timeoutSeconds"};
  expect(is_dns_subdomain(hook.name) && std::ranges::count(hook.name, '.') >= 2,
         "its name must be a DNS name of at least three parts");
  expect(hook.path.size() > 1 && hook.path.starts_with('/') &&
             std::ranges::all_of(split(std::string_view(hook.path).substr(1), '/'), is_dns_subdomain),
         "its path must be of the form /a/b, in lower case");
  expect(hook.path != webhook::conversion_path, "that path is for conversions");

  const Json& settings = hook.settings;
  for (const auto& [key, value] : settings.members()) {
    expect(std::ranges::find(known, key) != known.end(), concat("the setting ", quote(key), " is unknown"));
  }
  expect(!settings["rules"].items().empty(), "it has no rules");
  for (const Json& rule : settings["rules"].items()) {
    expect(!rule["operations"].items().empty(), "a rule has no operations");
    for (const Json& name : rule["operations"].items()) {
      expect(name == "CREATE" || name == "UPDATE" || name == "DELETE" || name == "CONNECT" || name == "*",
             concat(name.dump(), " is not CREATE, UPDATE, DELETE or CONNECT"));
    }
  }
  const std::int64_t timeout = settings.contains("timeoutSeconds") ? settings["timeoutSeconds"].as_int() : 10;
  expect(timeout >= 1 && timeout <= 30, "its timeout must be from 1 to 30 seconds");
  expect(is_absent_or_one_of(settings["failurePolicy"], "Fail", "Ignore"),
         "failurePolicy must be Fail or Ignore");
  expect(is_absent_or_one_of(settings["sideEffects"], "None", "NoneOnDryRun"),
         "sideEffects must be None or NoneOnDryRun");
  expect(hook.mutating || !settings.contains("reinvocationPolicy"),
         "only a mutating webhook can have a reinvocationPolicy");
}

webhook::Verdict& verdict_of(const davit_call& call) {
  expect(call.verdict != nullptr, "only a webhook can respond to an admission request");
  return *call.verdict;
}

davit_code declare_webhook(davit_call* call, const davit_webhook_spec* raw) noexcept {
  return guarded(call, [&] {
    Declarations& declarations = call->declaring();
    const davit_webhook_spec spec = read_sized(raw);
    const std::string name = copy(spec.name);
    try {
      required(spec.review, "the review function");
      webhook::Webhook hook{name, spec.path.len == 0 ? "/" + name : copy(spec.path), spec.mutating != 0,
                            Json::parse(view(spec.settings))};
      check(hook);
      declarations.webhooks.push_back(hook);
      call->instance.handles().webhooks.push_back({std::move(hook), spec.context, spec.review});
    } catch (const Error& error) {
      throw error.within(concat("webhook ", quote(name)));
    }
  });
}

davit_code declare_conversion(davit_call* call, const davit_conversion_spec* raw) noexcept {
  return guarded(call, [&] {
    Declarations& declarations = call->declaring();
    const davit_conversion_spec spec = read_sized(raw);
    const std::string group(group_of(view(spec.kind.api_version)));
    required(spec.convert, "the convert function");
    expect(!group.empty() && spec.kind.kind.len > 0 && spec.kind.plural.len > 0,
           "a conversion needs the group, kind and plural of a CRD");
    declarations.conversions.push_back(
        {concat(view(spec.kind.plural), ".", group), group, copy(spec.kind.kind)});
    call->instance.handles().conversions.push_back(
        {declarations.conversions.back(), spec.context, spec.convert});
  });
}

davit_code deny(davit_call* call, std::int32_t http_code, davit_str message) noexcept {
  return guarded(call, [&] {
    webhook::Verdict& verdict = verdict_of(*call);
    verdict.allowed = false;
    verdict.code = http_code;
    verdict.message = copy(message);
  });
}

davit_code patch(davit_call* call, davit_str json_patch) noexcept {
  return guarded(call, [&] {
    const json::ShallowJson document(view(json_patch), 1);
    expect(document.root().is_array(), "a JSON Patch is an array");
    verdict_of(*call).patch = document.root().first ? copy(json_patch) : std::string();
  });
}

davit_code warn(davit_call* call, davit_str text) noexcept {
  return guarded(call, [&] { verdict_of(*call).warnings.push_back(copy(text)); });
}

davit_code converted(davit_call* call, davit_str json) noexcept {
  return guarded(call, [&] {
    expect(call->converted != nullptr, "only a conversion has a converted object");
    *call->converted = copy(json);
  });
}

}  // namespace

constinit const davit_admission_ext admission_table{
    sizeof(davit_admission_ext), declare_webhook, declare_conversion, deny, patch, warn, converted};

}  // namespace davit::bridge
