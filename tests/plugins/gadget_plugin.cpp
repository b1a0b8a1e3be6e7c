// A small operator, for tests with no cluster. A Gadget has a ConfigMap and an entry in a catalog, and may
// expire. The plugin also sends the request in `spec.send` once, and records its outcome in the status.

#include <davit/http.hpp>
#include <davit/plugin.hpp>
#include <davit/time.hpp>

namespace {

using davit::Context;
using davit::Json;
using davit::Object;
using davit::Request;
namespace kinds = davit::kinds;

constexpr davit::Kind gadget_kind{"test.davit.dev/v1", "Gadget", "gadgets"};
constexpr std::string_view finalizer = "test.davit.dev/catalog";

constexpr std::string_view gadget_crd = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.test.davit.dev}
spec:
  group: test.davit.dev
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                size: {type: integer, minimum: 1, default: 1}
                data: {type: object, additionalProperties: {type: string}}
                catalog: {type: string}
                lifetime: {type: string}
                do: {type: string}
                send: {type: string}
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [id]
                  items: {type: object, required: [id], properties: {id: {type: integer}, note: {type: string}}}
)";

Request request_for(Context& ctx, const Json& wanted) {
  const Json& object = wanted["object"];
  if (wanted["verb"] == "create") return Request::create(object);
  if (wanted["verb"] == "apply") return Request::apply(object);
  const davit::Key key{std::string(object["metadata"]["namespace"].as_string()),
                       std::string(davit::name_of(object))};
  const Object target =
      ctx.fetch({object["apiVersion"].as_string(), object["kind"].as_string()}, key).value();
  return wanted["verb"] == "patch" ? Request::merge_patch(target, object) : Request::remove(target);
}

// Returns 0 for a success, and otherwise the HTTP code.
int send_wanted(Context& ctx, const Json& wanted) {
  Request request = request_for(ctx, wanted);
  if (wanted["strict"].as_bool()) request.strict();
  if (wanted["withoutForce"].as_bool()) request.without_force();
  if (wanted["orphaning"].as_bool()) request.orphaning();
  if (wanted["status"].as_bool()) request.subresource("status");
  try {
    ctx.send(request);
    return 0;
  } catch (const davit::Error& error) {
    if (error.code() != davit::Code::Refused) throw;
    ctx.info(error.what());
    return error.http_code();
  }
}

void call_catalog(Context& ctx, const Object& gadget, const std::string& method) {
  try {
    davit::http(ctx, {.method = method,
                      .url = davit::concat(gadget["spec"]["catalog"].as_string(), "/", gadget.name()),
                      .headers = {{"Authorization", "Bearer token"}},
                      .body = gadget["spec"]["size"].dump()})
        .require_success();
  } catch (const davit::Error& error) {
    ctx.warning_event(gadget, "CatalogFailed", error.what());
    throw;
  }
}

void apply_child(Context& ctx, const Object& gadget) {
  const Json owner{{"apiVersion", gadget_kind.api_version},
                   {"kind", gadget_kind.name},
                   {"name", gadget.name()},
                   {"uid", gadget.uid()},
                   {"controller", true}};
  ctx.send(Request::apply({{"apiVersion", "v1"},
                           {"kind", "ConfigMap"},
                           {"metadata",
                            {{"namespace", gadget.ns()},
                             {"name", gadget.name()},
                             {"labels", {{"gadget", "true"}}},
                             {"ownerReferences", Json::array({owner})}}},
                           {"data", gadget["spec"]["data"]}}));
}

struct Gadgets {
  davit::Result reconcile(Context& ctx, const davit::Key& key) const {
    if (key.part == "later") {
      ctx.report_effect(davit::format_time(davit::now()));
      return davit::done();
    }
    auto gadget = ctx.get(gadgets, key);
    if (!gadget) return davit::done();
    const Json spec = (*gadget)["spec"];
    Json status = (*gadget)["status"];
    if (gadget->deleting()) {
      call_catalog(ctx, *gadget, "DELETE");
      ctx.remove_finalizer(*gadget, finalizer);
      return davit::done();
    }
    if (status["observedGeneration"].as_int() != gadget->generation()) {
      if (spec.contains("catalog")) {
        gadget = ctx.add_finalizer(*gadget, finalizer);
        call_catalog(ctx, *gadget, "PUT");
      }
      if (spec.contains("send")) status.set("code", send_wanted(ctx, Json::parse(spec["send"].as_string())));
      if (spec["do"] == "enqueue")
        ctx.enqueue(controller, {key.ns, key.name, "later"}, std::chrono::minutes(1));
    }
    if (spec.contains("data")) apply_child(ctx, *gadget);
    if (spec["do"] == "count") status.set("count", status["count"].as_int() + 1);
    if (spec["do"] == "read-a-pod") ctx.fetch(kinds::pod, key);
    gadget = ctx.save_status(*gadget, status.set("observedGeneration", gadget->generation()));

    if (!spec.contains("lifetime")) return davit::done();
    const auto left = davit::parse_time((*gadget)["metadata"]["creationTimestamp"].as_string()) +
                      davit::parse_duration(spec["lifetime"].as_string()) - davit::now();
    if (left.count() > 0) return davit::requeue_after(left);
    ctx.remove(*gadget);
    return davit::done();
  }

  davit::Cache gadgets;
  davit::Controller controller;
};

void setup(davit::Setup& setup) {
  setup.crd(setup.read_yaml(gadget_crd));
  setup.allow(gadget_kind, {"create", "patch", "delete"});
  setup.allow(gadget_kind, "status", {"patch"});
  for (const davit::Kind& kind : {kinds::config_map, kinds::deployment, kinds::secret})
    setup.allow(kind, {"get", "create", "patch", "delete"});
  setup.allow(kinds::service, {"patch"});
  setup.records_events();
  setup.supports_plans();

  const auto gadgets = std::make_shared<Gadgets>(Gadgets{.gadgets = setup.watch(gadget_kind)});
  gadgets->controller =
      setup.controller("gadget", gadgets)
          .reconciles(gadgets->gadgets)
          .owns(setup.watch(kinds::config_map, {.labels = "gadget", .metadata_only = true}), gadget_kind)
          .handle();
  const auto limit = [](Context&, const davit::Review&, Json& gadget) {
    if (gadget["spec"]["size"].as_int() > 10) return davit::deny("it is too large");
    gadget.edit("metadata").edit("labels").set("admitted", "true");
    return davit::allow();
  };
  setup.mutates("gadget.test.davit.dev", {gadget_kind}, limit, {.operations = {"CREATE"}});
}

}  // namespace

DAVIT_PLUGIN(setup, .name = "gadget", .version = "1.0.0", .description = "Operates Gadgets")
