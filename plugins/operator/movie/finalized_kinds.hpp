/// Maintains a Movie's `status.finalizes`, the list of kinds whose objects may have the Movie's finalizer.
#pragma once

#include "operator/movie/entry_checker.hpp"
#include "operator/movie/status_builder.hpp"

#include <vector>

namespace kuberik {

/// Whether `status.finalizes` lists the entry's kind.
bool is_in_finalizes(const Json& status, const Entry& entry);

/// Updates `status.finalizes` in `builder`, and removes the Movie's finalizer from the objects of each kind
/// that no longer has `onDelete`. That removal is postponed unless `only_current_spec`, which comes from
/// `MovieState::only_current_spec_in_use`. Returns false if some finalizers still have to be removed.
bool update_finalized_kinds(const SharedState& shared, davit::Context& ctx, const davit::Object& object,
                            const Movie& movie, const std::vector<EntryCheck>& checks, bool only_current_spec,
                            StatusBuilder& builder);

}  // namespace kuberik
