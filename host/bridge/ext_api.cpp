#include "api/discovery.hpp"
#include "api/write_limiter.hpp"
#include "bridge/call.hpp"
#include "bridge/client_wrappers.hpp"
#include "bridge/convert.hpp"
#include "bridge/effects.hpp"
#include "bridge/instance.hpp"
#include "bridge/pending.hpp"
#include "bridge/services.hpp"
#include "bridge/tables.hpp"

#include <davit/kind.hpp>
#include <davit/names.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace davit::bridge {
namespace {

using Verb = client::Operation::Verb;

// These two tables are indexed by the ABI's values.
constexpr std::array verbs_by_number{Verb::Get,       Verb::Create,         Verb::Update, Verb::MergePatch,
                                     Verb::JsonPatch, Verb::StrategicPatch, Verb::Apply,  Verb::Delete};
constexpr std::array<std::string_view, 3> propagations{"Background", "Foreground", "Orphan"};

auto look_up(const auto& table, std::int32_t value, std::string_view what) {
  if (value < 0 || std::cmp_greater_equal(value, table.size())) {
    throw Error(Code::Invalid, concat("the request's ", what, " is unknown"));
  }
  return table[static_cast<std::size_t>(value)];
}

void apply_flags(const davit_request& request, client::Operation& operation) {
  std::uint64_t left = request.flags;
  const auto take = [&](std::uint64_t flag) { return (std::exchange(left, left & ~flag) & flag) != 0; };
  operation.strict = take(DAVIT_REQUEST_STRICT);
  operation.force = !take(DAVIT_REQUEST_WITHOUT_FORCE);
  if (take(DAVIT_REQUEST_HAS_GRACE_PERIOD)) operation.grace_period_seconds = request.grace_period_seconds;
  if (left != 0) throw Error(Code::Invalid, "the request has an unknown flag");
  if (operation.grace_period_seconds.value_or(0) < 0)
    throw Error(Code::Invalid, "the request's grace period is negative");
}

std::int32_t priority_of(const davit_call& call, const davit_request& request) {
  // The request being admitted may be one of this host's own writes, and hold the slot that this write would
  // wait for.
  if (call.verdict) return api::WriteLimiter::unlimited_priority;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(std::int64_t{call.priority} + request.priority,
                                                            std::numeric_limits<std::int32_t>::min(),
                                                            api::WriteLimiter::unlimited_priority - 1));
}

// Lists a write for `davit why`.
void note_write(davit_call& call, const davit_request& request, std::string_view verb) {
  if (!call.key || request.verb == DAVIT_VERB_GET || request.dry_run != 0) return;
  if (++call.write_count > controller::ReconcileHistory::writes_per_reconcile) return;
  call.writes.push_back({verb,
                         controller::object_title(view(request.kind), view(request.ns), view(request.name)),
                         copy(request.subresource)});
}

// Runs `wait`, and records its outcome for `davit why` if `index` is an index into `call.writes`. The request
// fills `warnings`, so they are read only once it has ended.
json::ObjectPtr noting_outcome(davit_call& call, std::size_t index, const Effect& effect,
                               const FieldWarnings::Texts& warnings, const auto& wait) {
  if (index >= call.writes.size()) return wait();
  try {
    json::ObjectPtr reply = wait();
    // With generateName, the object's name is known only from the reply.
    if (reply && call.writes[index].verb == "create" && call.writes[index].subresource.empty()) {
      call.writes[index].object =
          controller::object_title(reply->field(json::Object::Field::Kind), reply->ns(), reply->name());
    }
    if (effect.change) call.writes[index].fields = effect.change->fields(reply.get());
    call.writes[index].warnings = warnings;
    return reply;
  } catch (const Error& error) {
    call.writes[index].warnings = warnings;
    call.writes[index].failure = error.reason().empty() ? "failed" : error.reason();
    throw;
  }
}

// Returns a function that sends the request. It borrows nothing from the plugin, and so can run on any
// thread.
davit_pending::Work prepare(davit_call& call, const davit_request* raw,
                            std::shared_ptr<FieldWarnings::Texts> warnings) {
  Services& services = call.blocking();
  const davit_request request = read_sized(raw);
  client::Operation operation{
      .verb = look_up(verbs_by_number, request.verb, "verb"),
      .ns = copy(request.ns),
      .name = copy(request.name),
      .subresource = copy(request.subresource),
      .body = copy(request.body),
      .field_manager = call.actor(),
      .dry_run = request.dry_run != 0 || call.dry_run,
      .uid = copy(request.uid),
      .version = copy(request.resource_version),
      .propagation = std::string(look_up(propagations, request.propagation, "propagation")),
      .priority = priority_of(call, request),
      .key = call.key ? *call.key : Key()};
  apply_flags(request, operation);
  operation.on_field_warning = call.instance.field_warnings().handler_for(call, request, std::move(warnings));

  note_write(call, request, rbac_verb_of(operation.verb));
  auto partial = call.sources.check_needed_for(view(request.api_version), view(request.kind), operation);

  return [&services, &instance = call.instance, api_version = copy(request.api_version),
          kind = copy(request.kind), operation = std::move(operation),
          partial = std::move(partial)](const os::CancelScope& scope) {
    if (api_version.empty() || kind.empty())
      throw Error(Code::Invalid, "a request needs an apiVersion and a kind");
    const auto resource = services.discovery.resolve(api_version, kind, scope);
    if (partial) partial->check(instance.unchecked_client(), *resource, operation, scope);
    return instance.client().perform(*resource, operation, scope);
  };
}

void transfer_to_plugin(json::ObjectPtr object, const davit_object** reply) {
  if (reply) *reply = to_abi(object.detach());
}

davit_code declare_right(davit_call* call, const davit_right* raw) noexcept {
  return guarded(call, [&] {
    RbacRules& rbac = call->declaring().rbac;
    const davit_right right = read_sized(raw);
    if (right.ns.len > 0 && (right.kind.cluster_scoped != 0 || !is_dns_label(view(right.ns)))) {
      throw Error(Code::Invalid,
                  concat(quote(view(right.ns)), " is not a valid namespace for an RBAC rule on ",
                         view(right.kind.plural)));
    }
    const RbacRules::Target target{std::string(group_of(view(right.kind.api_version))),
                                   rbac_resource_name(view(right.kind.plural), view(right.subresource)),
                                   right.kind.cluster_scoped != 0, copy(right.ns), copy(right.optional_role)};
    for (const davit_str verb : std::span(right.verbs, right.verb_count)) rbac.declare(target, view(verb));
  });
}

davit_code declare_crd(davit_call* call, davit_str json) noexcept {
  return guarded(call, [&] {
    Declarations& declarations = call->declaring();
    const json::ObjectPtr crd = json::Object::read(view(json));
    if (crd->field(json::Object::Field::Kind) != "CustomResourceDefinition" || crd->name().empty()) {
      throw Error(Code::Invalid, "expected a CustomResourceDefinition with a name");
    }
    declarations.crds.push_back({std::string(crd->name()), copy(json)});
  });
}

davit_code send(davit_call* call, const davit_request* request, const davit_object** reply) noexcept {
  return guarded(call, [&] {
    const std::size_t index = call->writes.size();
    const auto warnings = std::make_shared<FieldWarnings::Texts>();
    const davit_pending::Work work = prepare(*call, request, warnings);
    os::Cleanup writer;
    if (call->queue && read_sized(request).verb != DAVIT_VERB_GET)
      writer = call->queue->count_as_writer(*call->key, call->instance.client().write_limit(call->ns));
    auto effect = effect_of(*call, read_sized(request));
    json::ObjectPtr object =
        noting_outcome(*call, index, effect, *warnings, [&] { return work(call->scope); });
    transfer_to_plugin(note_reply(*call, std::move(effect), std::move(object)), reply);
  });
}

davit_code start(davit_call* call, const davit_request* request, davit_pending** handle) noexcept {
  return guarded(call, [&] {
    required(handle, "the pending request");
    const std::size_t index = call->writes.size();
    const auto warnings = std::make_shared<FieldWarnings::Texts>();
    const auto pending = std::make_shared<davit_pending>(prepare(*call, request, warnings), call->scope);
    pending->warnings = warnings;
    if (index < call->writes.size()) pending->index_in_history = index;
    pending->effect = effect_of(*call, read_sized(request));
    call->pending.emplace(pending.get(), launch(pending, call->request_pool(), call->ns));
    *handle = pending.get();
  });
}

davit_code wait(davit_call* call, davit_pending* pending, const davit_object** reply) noexcept {
  return guarded(call, [&] {
    const auto started = call->pending.extract(pending);
    if (!started)
      throw Error(Code::Invalid, "that request was not started by this call, or has been waited for");
    json::ObjectPtr object = noting_outcome(*call, pending->index_in_history, pending->effect,
                                            *pending->warnings, [&] { return pending->wait(); });
    transfer_to_plugin(note_reply(*call, std::move(pending->effect), std::move(object)), reply);
  });
}

davit_code list(davit_call* call, const davit_list_request* raw, davit_objects* objects) noexcept {
  return guarded(call, [&] {
    const Services& services = call->blocking();
    const davit_list_request request = read_sized(raw);
    const cache::WatchSpec spec =
        cache::WatchSpec{copy(request.api_version), copy(request.kind), copy(request.ns),
                         copy(request.label_selector), copy(request.field_selector)}
            .normalised();
    const auto resource = services.discovery.resolve(spec.api_version, spec.kind, call->scope);
    std::vector<json::ObjectPtr> listed = call->instance.client().list(*resource, spec, call->scope);
    for (const json::ObjectPtr& object : listed) call->sources.note_reply(*object);
    required(objects, "the result") = call->return_borrowed(std::move(listed));
  });
}

std::uint32_t has_write_backlog(const davit_call* call) noexcept {
  return call->phase != Phase::Setup && call->instance.client().has_write_backlog(call->ns);
}

davit_code discover(davit_call* call, davit_str api_version, davit_str kind,
                    davit_resource* result) noexcept {
  return guarded(call, [&] {
    api::RestMapper& discovery = call->blocking().discovery;
    // Read discovery again, because a CRD can gain or lose its status subresource.
    discovery.forget(view(api_version));
    const auto resource = discovery.resolve(view(api_version), view(kind), call->scope);
    write_sized(result, davit_resource{.cluster_scoped = !resource->namespaced,
                                       .plural = call->return_borrowed(resource->plural),
                                       .has_status = resource->has_status});
  });
}

}  // namespace

constinit const davit_api_ext api_table{
    sizeof(davit_api_ext), declare_right, declare_crd, send, start, wait, list, has_write_backlog, discover};

}  // namespace davit::bridge
