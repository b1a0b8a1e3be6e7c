// What a call remembers of its requests, so that the host can detect write loops and writes of partial
// objects, and can name the fields that a write changed.
#pragma once

#include "controller/changed_fields.hpp"
#include "controller/loop_detector.hpp"
#include "json/object.hpp"

#include <davit/abi.h>

#include <optional>
#include <string>

namespace davit::bridge {

/// An update or a patch that `davit why` will list.
struct ListedChange {
  controller::WriteTexts::Format format = controller::WriteTexts::Format::Partial;
  /// This is a copy, since a request can outlive the plugin's buffer. An update does not need it.
  std::string patch;
  /// The object as the plugin last saw it, or null.
  json::ObjectPtr before;

  /// Returns the fields that the write changed, given the API server's reply.
  [[nodiscard]] std::optional<controller::ChangedFields> fields(const json::Object* reply) const;
};

/// What to record on a call if its request succeeds.
struct Effect {
  /// True if the plugin may base later writes on the reply, which it does not after a dry run.
  bool gives_object = false;
  std::optional<controller::LoopDetector::Write> write;
  std::optional<ListedChange> change;
};

/// Call this before the request is sent.
Effect effect_of(const davit_call& call, const davit_request& request);

/// Records on the call that a request has succeeded, and returns `reply`.
json::ObjectPtr note_reply(davit_call& call, Effect effect, json::ObjectPtr reply);

}  // namespace davit::bridge
