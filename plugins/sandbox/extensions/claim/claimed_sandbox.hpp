// What a claim's Sandbox should be, and what a claim may not ask for.
#pragma once

#include "sandbox/extensions/claim/claim_rules.hpp"

#include <davit/condition_error.hpp>
#include <davit/json.hpp>

namespace sandbox {

using davit::Json;

/// Whether the Sandbox's Pod template has all of the claim's `additionalPodMetadata`.
bool has_additional_metadata(const Json& sandbox, const Json& claim);
/// A Pod that already runs cannot be given variables or volumes.
bool must_start_cold(const Json& claim);

/// The claim without those entries of `additionalPodMetadata` that the rules or the template refuse.
Json without_rejected_metadata(Json claim, const Json& sandbox_template, const MetadataRules& rules);

/// The Sandbox with the claim as its controller, and with a binding to it if it had none.
Json with_claim_as_owner(Json sandbox, const Json& claim);

// Each of these throws `davit::ConditionError`.

void check_additional_metadata(const Json& claim, const MetadataRules& rules);
/// Checks what only a cold start uses: the number of variables and volumes, and the volumes' metadata.
void check_additions(const Json& claim, const MetadataRules& rules);

/// Checks that the claim gives no key of the template's Pod metadata another value.
void check_against_template(const Json& claim, const Json& sandbox_template);

/// The `podTemplate.metadata` of the claim's Sandbox.
Json merged_metadata(const Json& claim, const Json& sandbox_template);

Json cold_sandbox(const Json& claim, const Json& sandbox_template);

/// A bound Sandbox with its metadata brought in step with the claim. Nothing else of it is ever rewritten.
Json with_claim_metadata(Json sandbox, const Json& claim, const Json& sandbox_template);

/// A pool's member, made the claim's.
Json adopted_sandbox(Json pooled, const Json& claim, const Json& sandbox_template);

}  // namespace sandbox
