// What a call remembers of its requests, so that the host can detect write loops and writes of partial
// objects.
#pragma once

#include "controller/loop_detector.hpp"
#include "json/object.hpp"

#include <davit/abi.h>

#include <optional>

namespace davit::bridge {

/// What to record on a call if its request succeeds.
struct Effect {
  /// True if the plugin may base later writes on the reply, which it does not after a dry run.
  bool gives_object = false;
  std::optional<controller::LoopDetector::Write> write;
};

/// Call this before the request is sent.
Effect effect_of(const davit_call& call, const davit_request& request);

/// Records on the call that a request has succeeded, and returns `reply`.
json::ObjectPtr note_reply(davit_call& call, Effect effect, json::ObjectPtr reply);

}  // namespace davit::bridge
