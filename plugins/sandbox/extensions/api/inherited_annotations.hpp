// Decides which annotations a claimed Sandbox inherits from its SandboxClaim and its SandboxTemplate. They go
// in the Sandbox's own metadata, so they never reach its Pod. A pooled Sandbox gets them when it is claimed.
#pragma once

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <string>
#include <vector>

namespace sandbox {

using davit::Json;

/// Returns the Sandbox with the annotations that it inherits, and without those that it no longer does.
///
/// Of two periods the shorter applies, and if either is malformed, none does. An annotation that neither the
/// claim nor the template has set is left alone. `sandbox_template` is null if the template does not exist,
/// and the values that it last had then apply.
Json with_inherited_annotations(Json sandbox, const Json& claim, const Json& sandbox_template,
                                davit::Time now);

/// Returns whether two versions of a template differ in an annotation that Sandboxes inherit.
bool inherited_annotations_differ(const Json& before, const Json& after);

/// These return the `ParsedAnnotation::problem` of each annotation that a Sandbox inherits from the object.
std::vector<std::string> claim_annotation_problems(const Json& claim);
std::vector<std::string> template_annotation_problems(const Json& sandbox_template);

}  // namespace sandbox
