// Builds the desired Sandbox of a SandboxClaim, and validates what the claim asks for.
#pragma once

#include "sandbox/extensions/claim/claim_rules.hpp"

#include <davit/condition_error.hpp>
#include <davit/json.hpp>

namespace sandbox {

using davit::Json;

/// Returns whether the Sandbox's `podTemplate` has every entry of the claim's `additionalPodMetadata`.
bool is_claim_metadata_applied(const Json& sandbox, const Json& claim);
/// Returns whether the claim adds environment variables or volumes, which a running Pod cannot be given.
bool must_start_cold(const Json& claim);

/// Returns the claim without those entries of `additionalPodMetadata` that `rules` reject or that the
/// template sets itself.
Json without_rejected_metadata(Json claim, const Json& sandbox_template, const MetadataRules& rules);

/// Returns the Sandbox with the claim as its controller. The binding annotation is set unless it already
/// names the claim.
Json with_claim_as_owner(Json sandbox, const Json& claim);

// The functions below throw `davit::ConditionError` if the claim is invalid.

void check_additional_metadata(const Json& claim, const MetadataRules& rules);
/// Checks the fields that only a cold start uses: the number of environment variables and volumes, and the
/// volumes' metadata.
void check_env_and_volumes(const Json& claim, const MetadataRules& rules);

/// Checks that the claim does not give a label or annotation of the template's Pod a different value.
void check_metadata_conflicts(const Json& claim, const Json& sandbox_template);

/// Returns the `podTemplate.metadata` for the claim's Sandbox.
Json merged_metadata(const Json& claim, const Json& sandbox_template);

Json cold_sandbox(const Json& claim, const Json& sandbox_template);

/// Returns a bound Sandbox with its metadata updated to match the claim. No other part of a bound Sandbox is
/// ever updated.
Json with_claim_metadata(Json sandbox, const Json& claim, const Json& sandbox_template);

/// Returns a pooled Sandbox as it must be once the claim has adopted it.
Json adopted_sandbox(Json pooled, const Json& claim, const Json& sandbox_template);

}  // namespace sandbox
