/// What a Movie does about one object. The object's newest Play is the only record of what has run.
#pragma once

#include "operator/api/movie.hpp"

#include <davit/time.hpp>

#include <string>

namespace kuberik {

struct Step {
  enum class Action {
    None,
    AddFinalizer,     ///< Add the finalizer.
    RemoveFinalizer,  ///< Remove it.
    StartPlay,
    DeletePlay,  ///< Delete the newest Play, which was never admitted and so is no record of a run.
  };

  Action action = Action::None;
  RunNumber run = 0;  ///< For `StartPlay`.
};

/// What `next_step` cannot read from the object itself.
struct StepInput {
  /// The kind has no status subresource, so a write to its status raises its generation.
  bool generation_counts_status = false;
  /// The object has an orphaned finalizer that falls to this Movie. See finalizers.hpp.
  bool has_orphans = false;
};

bool is_selected(const Entry& entry, const Json& object);
/// Whether the object is to carry the Movie's finalizer.
bool needs_finalizer(const Entry& entry, const Json& object);

/// What differs when the object has changed in a way that calls for a Play.
std::string trigger_of(const Json& object);

/// `newest` is the object's newest Play, or null.
Step next_step(const Movie& movie, const Entry& entry, const Json& object, const Json& newest,
               const StepInput& step_input = {});

/// Whether the object has changed since `play` was made for it, in a way that calls for another.
bool has_changed_since(const Json& object, const Json& play, const StepInput& step_input);

/// Whether the object could have a Play between `newest` and `run`, which a late cache would not show.
bool may_have_uncached_play(const Json& object, const Json& newest, RunNumber run);

/// `text` is `object` as the API server wrote it.
Json desired_play(const Movie& movie, const Entry& entry, const Json& object, std::string_view text,
                  RunNumber run, const StepInput& step_input);

/// The object's status with a report of `play` in it.
Json desired_status(const Json& object, const Json& play, davit::Time at);

/// A sentence about how a Play stands.
std::string describe(const Json& play);

}  // namespace kuberik
