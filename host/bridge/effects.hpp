// What a call keeps of its requests, so that the host can find loops and writes of partial objects.
#pragma once

#include "controller/loop_detector.hpp"
#include "json/object.hpp"

#include <davit/abi.h>

#include <optional>

namespace davit::bridge {

/// What is noted on a call if its request succeeds.
struct Effect {
  /// The plugin may make later writes from the reply. It does not from that of a dry run.
  bool gives_object = false;
  std::optional<controller::LoopDetector::Write> write;
};

/// Call it before the request is sent.
Effect effect_of(const davit_call& call, const davit_request& request);

/// Notes on the call that a request has succeeded, and returns `reply`.
json::ObjectPtr note_reply(davit_call& call, Effect effect, json::ObjectPtr reply);

}  // namespace davit::bridge
