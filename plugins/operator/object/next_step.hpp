/// Decides what a Movie does next for one object, and builds the Play and the status to write. The object's
/// newest Play is the only record of what has already run.
#pragma once

#include "operator/api/movie.hpp"

#include <davit/time.hpp>

#include <string>

namespace kuberik {

struct Step {
  enum class Action {
    None,
    AddFinalizer,     ///< Add the Movie's finalizer to the object.
    RemoveFinalizer,  ///< Remove the Movie's finalizer from the object.
    StartPlay,
    DeletePlay,  ///< Delete the newest Play. It ended as NotAdmitted, so it does not count as a run.
  };

  Action action = Action::None;
  RunNumber run = 0;  ///< The number of the Play to start, set only for `StartPlay`.
};

/// The facts that `next_step` needs and cannot read from the object itself.
struct StepInput {
  /// Whether the kind has no status subresource, so that a write to an object's status raises its generation.
  bool generation_counts_status = false;
  /// Whether the object has an orphaned finalizer that this Movie must handle. See finalizers.hpp.
  bool has_orphans = false;
};

bool is_selected(const Entry& entry, const Json& object);
/// Whether the object should have the Movie's finalizer.
bool needs_finalizer(const Entry& entry, const Json& object);

/// Returns a value that changes whenever the object needs a new Play: its generation, or a hash of its
/// content if the kind has no generation.
std::string trigger_of(const Json& object);

/// `newest` is the object's newest Play, or null if it has none.
Step next_step(const Movie& movie, const Entry& entry, const Json& object, const Json& newest,
               const StepInput& step_input = {});

/// Whether the object has changed since `play` was created for it, in a way that needs a new Play.
bool has_changed_since(const Json& object, const Json& play, const StepInput& step_input);

/// Whether the object could have a Play that is newer than `newest`, older than `run`, and missing from a
/// stale cache. If so, the caller must list the Plays from the API server.
bool may_have_uncached_play(const Json& object, const Json& newest, RunNumber run);

/// Returns the Play to create for an object. `text` is the API server's JSON for `object`, and becomes the
/// Play's input.
Json desired_play(const Movie& movie, const Entry& entry, const Json& object, std::string_view text,
                  RunNumber run, const StepInput& step_input);

/// Returns the object's status with `play`, `phase`, `observedGeneration` and the Ready condition set from
/// the Play. Other fields are kept.
Json desired_status(const Json& object, const Json& play, davit::Time at);

/// Returns a sentence about the state of a Play, for Events and conditions.
std::string describe(const Json& play);

}  // namespace kuberik
