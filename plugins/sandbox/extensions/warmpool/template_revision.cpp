#include "sandbox/extensions/warmpool/template_revision.hpp"

#include "sandbox/core/names.hpp"
#include "sandbox/extensions/api/sandbox_template.hpp"
#include "sandbox/extensions/warmpool/fingerprint.hpp"

namespace sandbox {

TemplateRevision TemplateRevision::of(const Json& sandbox_template) {
  const std::string_view name = sandbox_template["metadata"]["name"].as_string();
  const Json spec = sandbox_spec(sandbox_template);
  const std::string text = spec.dump();
  return {std::string(name), name_hash(name), sandbox::fingerprint(spec), name_hash(text), text.size()};
}

bool TemplateRevision::is_stale(const SandboxSummary& pooled) const {
  const bool same_template =
      pooled.template_name.empty() ? pooled.template_hash == hash : pooled.template_name == name;
  // A Sandbox that was created from this exact spec is not stale even if a webhook has mutated it, because
  // its replacement would be mutated in the same way.
  const bool same_revision = !spec_hash.empty() && pooled.spec_hash == spec_hash;
  return !same_template || (fingerprint && !same_revision && pooled.fingerprint != fingerprint);
}

TemplateRevision TemplateRevision::required_by(const Json& pool) const {
  TemplateRevision required = *this;
  if (pool["spec"]["updateStrategy"]["type"] != "Recreate") required.fingerprint.reset();
  return required;
}

}  // namespace sandbox
