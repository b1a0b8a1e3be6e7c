#include "sandbox/extensions/api/inherited_annotations.hpp"

#include "sandbox/core/idle_policy.hpp"
#include "sandbox/core/names.hpp"
#include "sandbox/core/pod_failure.hpp"
#include "sandbox/core/status.hpp"

#include <davit/metadata.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace sandbox {
namespace {

constexpr std::array period_keys{annotations::suspend_after_idle, annotations::delete_after_suspended};
constexpr std::array inherited_keys{annotations::suspend_after_idle, annotations::delete_after_suspended,
                                    annotations::pod_failure_policy};

const Json& annotation_value(const Json& object, std::string_view key) {
  return object["metadata"]["annotations"][key];
}

// Returns the text of the period that applies, or null.
Json shorter_period(const Json& claim, const Json& sandbox_template, std::string_view key) {
  const ParsedAnnotation<Period> asked = period_in(claim, key);
  const ParsedAnnotation<Period> limit = period_in(sandbox_template, key);
  if (asked.is_malformed() || limit.is_malformed()) return nullptr;
  const bool claim_is_shorter = asked.value && (!limit.value || *asked.value < *limit.value);
  return annotation_value(claim_is_shorter ? claim : sandbox_template, key);
}

// Returns a map with each key that the claim or the template sets, and the value that the Sandbox gets for
// it. A null value turns the feature off.
Json inherited_values(const Json& claim, const Json& sandbox_template) {
  Json values;
  for (const std::string_view key : period_keys) {
    if (!annotation_value(claim, key).is_null() || !annotation_value(sandbox_template, key).is_null())
      values.set(key, shorter_period(claim, sandbox_template, key));
  }
  constexpr std::string_view key = annotations::pod_failure_policy;
  if (const Json& policy = annotation_value(sandbox_template, key); !policy.is_null())
    values.set(key, pod_failure_policy(sandbox_template).value ? policy : Json());
  return values;
}

}  // namespace

Json with_inherited_annotations(Json sandbox, const Json& claim, const Json& sandbox_template,
                                davit::Time now) {
  const Json last_record = json_annotation(sandbox, annotations::inherited);
  const Json remembered_template{{"metadata", {{"annotations", last_record}}}};
  const Json& source = sandbox_template.is_null() ? remembered_template : sandbox_template;
  const Json values = inherited_values(claim, source);
  const bool could_sleep = idle_period(sandbox).value && !is_unclaimed(sandbox);

  Json record;
  for (const std::string_view key : inherited_keys) {
    if (values.contains(key)) record.set(key, annotation_value(source, key));
    if (values[key].is_string()) {
      davit::annotate(sandbox, key, values[key].as_string());
    } else if (values.contains(key) || last_record.contains(key)) {
      sandbox.edit("metadata").edit("annotations").erase(key);
    }
  }
  if (!record.empty()) {
    davit::annotate(sandbox, annotations::inherited, record.dump());
  } else if (!last_record.is_null()) {
    sandbox.edit("metadata").edit("annotations").erase(annotations::inherited);
  }

  // The idle period starts when the Sandbox is claimed or gets its period. Activity would resume a sleeping
  // Sandbox, so none is recorded for it.
  const bool starts_period = !could_sleep && idle_period(sandbox).value && !is_suspended(sandbox);
  return starts_period ? with_activity(std::move(sandbox), now) : std::move(sandbox);
}

bool inherited_annotations_differ(const Json& before, const Json& after) {
  return std::ranges::any_of(inherited_keys, [&](std::string_view key) {
    return annotation_value(before, key) != annotation_value(after, key);
  });
}

std::vector<std::string> claim_annotation_problems(const Json& claim) {
  return {idle_period(claim).problem, period_in(claim, annotations::delete_after_suspended).problem};
}

std::vector<std::string> template_annotation_problems(const Json& sandbox_template) {
  std::vector<std::string> problems = claim_annotation_problems(sandbox_template);
  problems.push_back(pod_failure_policy(sandbox_template).problem);
  return problems;
}

}  // namespace sandbox
