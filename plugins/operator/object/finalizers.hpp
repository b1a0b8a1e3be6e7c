/// Takes Movies' finalizers off objects.
///
/// A finalizer is named after its Movie's UID. A restore gives the Movie another UID, which leaves the old
/// finalizer orphaned. Any Movie that operates the kind then deals with it.
#pragma once

#include "operator/state/shared_state.hpp"

#include <string>
#include <vector>

namespace kuberik {

using Finalizers = std::vector<std::string>;

/// The orphaned finalizers of `object` that fall to `movie`. If the cache suggests that there are any, the
/// Movies are listed from the API server.
Finalizers find_orphans(const SharedState& shared, davit::Context& ctx, const Movie& movie,
                        const davit::Object& object);

/// Removes `unwanted`, and adds `wanted` unless that is empty. It is a conflict if the object has changed.
davit::Object replace_finalizers(davit::Context& ctx, const davit::Object& object, const Finalizers& unwanted,
                                 std::string_view wanted = {});

/// Removes the Movie's finalizer, and the orphaned ones, from every object of a kind. It lists them from the
/// API server, since a cache could miss a finalizer, and throws the first failure after trying every object.
/// Returns false if the API server does not serve the kind in that version.
bool release_all(const SharedState& shared, davit::Context& ctx, const Movie& movie, const davit::Kind& kind);

}  // namespace kuberik
