#include "bridge/effects.hpp"

#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/instance.hpp"
#include "bridge/services.hpp"

#include <davit/patch.hpp>

namespace davit::bridge {
namespace {

using Kind = controller::LoopDetector::Write::Kind;

json::ObjectPtr cached_target(const davit_call& call, const davit_request& request) {
  return call.sources.find(view(request.api_version), view(request.kind), view(request.ns),
                           view(request.name));
}

// Returns the dotted paths of the fields that a write sets.
std::set<std::string> fields_written(const davit_call& call, const davit_request& request) {
  const Json body = Json::parse(view(request.body));
  if (request.verb == DAVIT_VERB_JSON_PATCH) {
    std::set<std::string> fields;
    for (const Json& step : body.items())
      fields.insert(controller::field_of_pointer(step["path"].as_string()));
    return fields;
  }
  if (request.verb != DAVIT_VERB_UPDATE) return controller::fields_in(body);
  // An update sends every field, so what it changes can be found only by comparing it with the cached object.
  const json::ObjectPtr base = cached_target(call, request);
  return base ? controller::fields_in(merge_diff(Json::parse(base->text()), body)) : std::set<std::string>();
}

json::ObjectPtr last_seen_target(const davit_call& call, const davit_request& request) {
  const json::ObjectPtr& reply = call.last_reply;
  const bool is_target = reply && reply->name() == view(request.name) && reply->ns() == view(request.ns) &&
                         reply->field(json::Object::Field::Kind) == view(request.kind) &&
                         reply->field(json::Object::Field::ApiVersion) == view(request.api_version);
  return is_target ? reply : cached_target(call, request);
}

std::optional<ListedChange> listed_change(const davit_call& call, const davit_request& request) {
  using enum controller::WriteTexts::Format;
  if (call.write_count > controller::ReconcileHistory::writes_per_reconcile ||
      !call.instance.services().history.enabled()) {
    return std::nullopt;
  }
  json::ObjectPtr before = last_seen_target(call, request);
  if (request.verb == DAVIT_VERB_UPDATE) return ListedChange{Whole, {}, std::move(before)};
  return ListedChange{request.verb == DAVIT_VERB_JSON_PATCH ? JsonPatch : Partial, copy(request.body),
                      std::move(before)};
}

}  // namespace

std::optional<controller::ChangedFields> ListedChange::fields(const json::Object* reply) const {
  // The reply of a subresource such as `scale` has another kind.
  const bool is_comparable =
      before && reply && before->field(json::Object::Field::Kind) == reply->field(json::Object::Field::Kind);
  if (!is_comparable) return controller::changed_fields({format, patch});
  return controller::changed_fields({format, patch, before->text(), reply->text()});
}

Effect effect_of(const davit_call& call, const davit_request& request) {
  if (request.dry_run != 0) return {};
  if (!call.queue || request.verb == DAVIT_VERB_GET) return {.gives_object = true};
  controller::LoopDetector::Write write{
      .object = controller::object_title(view(request.kind), view(request.ns), view(request.name))};
  std::optional<ListedChange> change;
  if (request.verb == DAVIT_VERB_CREATE) {
    write.kind = Kind::Create;
  } else if (request.verb == DAVIT_VERB_DELETE) {
    write.kind = Kind::Delete;
    if (const auto target = cached_target(call, request)) write.version = target->version();
  } else {
    if (call.needs_details_of_effects) write.fields = fields_written(call, request);
    change = listed_change(call, request);
  }
  return {.gives_object = true, .write = std::move(write), .change = std::move(change)};
}

json::ObjectPtr note_reply(davit_call& call, Effect effect, json::ObjectPtr reply) {
  if (reply && effect.gives_object) {
    call.sources.note_reply(*reply);
    if (call.queue) call.last_reply = reply;
  }
  if (!effect.write || call.effects.size() == controller::LoopDetector::most_objects) return reply;
  controller::LoopDetector::Write& write = *effect.write;
  if (write.kind == Kind::Create) {
    // A create whose reply has no name, such as that of a SubjectAccessReview, has stored nothing.
    if (!reply || reply->name().empty()) return reply;
    write.object =
        controller::object_title(reply->field(json::Object::Field::Kind), reply->ns(), reply->name());
    write.version = reply->version();
  }
  if (write.kind == Kind::Change && call.needs_details_of_effects) write.reply = reply;
  call.effects.push_back(std::move(write));
  return reply;
}

}  // namespace davit::bridge
