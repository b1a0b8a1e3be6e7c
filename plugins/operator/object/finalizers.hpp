/// Adds and removes the finalizers that Movies put on objects.
///
/// Each finalizer is named after its Movie's UID. A Movie that is restored from a backup gets a new UID,
/// which leaves its old finalizer orphaned. Any Movie that operates the kind then replaces or removes it.
#pragma once

#include "operator/state/shared_state.hpp"

#include <string>
#include <vector>

namespace kuberik {

using Finalizers = std::vector<std::string>;

/// Returns the orphaned finalizers of `object` that `movie` must handle. If the cache suggests that there are
/// any, the Movies are listed from the API server to confirm it.
Finalizers find_orphans(const SharedState& shared, davit::Context& ctx, const Movie& movie,
                        const davit::Object& object);

/// Removes `unwanted`, and adds `wanted` unless that is empty. The patch fails with a conflict (409) if the
/// object has changed since it was read.
davit::Object replace_finalizers(davit::Context& ctx, const davit::Object& object, const Finalizers& unwanted,
                                 std::string_view wanted = {});

/// Removes the Movie's finalizer, and orphaned finalizers, from every object of a kind in the Movie's
/// namespace. It lists the objects from the API server, because a stale cache could miss a finalizer. It
/// tries every object, and then throws the first error. Returns false if the API server does not serve the
/// kind in that version.
bool release_all(const SharedState& shared, davit::Context& ctx, const Movie& movie, const davit::Kind& kind);

}  // namespace kuberik
