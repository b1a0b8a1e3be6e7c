/// What a Movie does about one object. The object's newest Play is the only record of what has run.
#pragma once

#include "movie.hpp"

#include <davit/time.hpp>

#include <string>

namespace kuberik {

struct Step {
  enum class Action {
    None,
    Hold,     ///< Add the finalizer.
    Release,  ///< Remove it.
    Start,
  };

  Action action = Action::None;
  Run run = 0;  ///< For `Start`.
};

bool is_selected(const Entry& entry, const Json& object);

/// What differs when the object has changed in a way that calls for a Play.
std::string trigger_of(const Json& object);

/// `newest` is the object's newest Play, or null.
Step next_step(const Movie& movie, const Entry& entry, const Json& object, const Json& newest);

/// `text` is `object` as the API server wrote it.
Json desired_play(const Movie& movie, const Entry& entry, const Json& object, std::string_view text, Run run);

/// The object's status with a report of `play` in it.
Json reported_status(const Json& object, const Json& play, davit::Time at);

/// A sentence about how a Play stands.
std::string describe(const Json& play);

}  // namespace kuberik
