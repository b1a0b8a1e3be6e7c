// A plugin that uses what ABI 1.1 added, as its settings and a ConfigMap's `data.send` tell it to.

#include <davit/plugin.hpp>

#include <array>

namespace {

using davit::concat;
using davit::Context;
using davit::Json;
using davit::Object;
using davit::Request;
using namespace std::chrono_literals;
namespace kinds = davit::kinds;

Request with_option(Request request, std::string_view option) {
  if (option == "strict") request.strict();
  if (option == "without-force") request.without_force();
  if (option == "orphaning") request.orphaning();
  if (option == "no-grace") request.with_grace_period(0s);
  if (option == "long-grace") request.with_grace_period(77s);
  if (option == "negative-grace") request.with_grace_period(-1s);
  return request;
}

// Returns the request that a ConfigMap asks for. A delete or a patch is about the Pod of the same name.
Request request_for(Context& ctx, const Object& map) {
  const std::string_view verb = map["data"]["send"].as_string();
  const Json body = Json::parse(map["data"]["body"].as_string("{}"));
  if (verb == "create") return Request::create(body);
  if (verb == "apply") return Request::apply(body);
  const Object pod = ctx.fetch(kinds::pod, map.key()).value();
  return verb == "patch" ? Request::merge_patch(pod, body) : Request::remove(pod);
}

// Logs "NAME: sent", or "NAME: " and the error.
void send_for(Context& ctx, const Object& map) {
  try {
    const Request request = with_option(request_for(ctx, map), map["data"]["option"].as_string());
    map["data"].contains("in-halves") ? ctx.wait(ctx.start(request)) : ctx.send(request);
    ctx.info(concat(map.name(), ": sent"));
  } catch (const davit::Error& error) {
    ctx.info(concat(map.name(), ": ", error.what()));
  }
}

// The action fails while the namespace has a ConfigMap named "hold".
void act_on_leading(davit::Setup& setup, davit::Cache maps, const std::string& greeting) {
  setup.on_leading([](Context& ctx) { ctx.info("first action"); });
  setup.on_leading([=](Context& ctx) {
    for (const Object& map : ctx.list(maps)) {
      if (map.name() == "hold") throw davit::Error(davit::Code::Failed, "told to hold");
    }
    ctx.report_effect(greeting);
    ctx.info(concat("leading with ", greeting));
  });
}

// Logs the token backwards, which the host does not recognise. For a ConfigMap named "leak", it gives the
// token away in each way that the host must prevent.
void use_token(davit::Setup& setup, davit::Cache maps, const std::string& token) {
  if (token.starts_with("bad")) throw davit::Error(davit::Code::Invalid, concat("cannot use ", token));
  setup.records_events();
  setup.allow(kinds::config_map, {"patch"});
  setup.on_start([token](Context& ctx) {
    ctx.info(concat("backwards <", std::string(token.rbegin(), token.rend()), ">"));
  });
  const auto leak = [=](Context& ctx, const davit::Key& key) {
    const auto map = ctx.get(maps, key);
    if (!map || key.name != "leak") return davit::done();
    ctx.info(token, {{"token", davit::quote(token)}});
    ctx.warning_event(*map, "Leaked", token);
    if (ctx.is_plan()) ctx.patch(*map, {{"data", {{"token", token}}}});
    return davit::failed_terminally(concat("rejected ", token));
  };
  setup.controller("leaky", leak).reconciles(maps);
}

void watch_selected(davit::Setup& setup, const std::string& ns, const std::string& selector) {
  setup.allow_in(ns, kinds::config_map, {"list", "watch"});
  const davit::CacheGroup group = setup.watch_at_run_time();
  const auto reconcile = [=](Context& ctx, const davit::Key&) {
    const davit::Source source{"v1", "ConfigMap", ns};
    ctx.keep_watching(group, {source});
    if (const auto cache = ctx.watched(group, source).cache) {
      for (const davit::Object& map : ctx.list(*cache)) ctx.info(concat("selected ", map.name()));
      ctx.set_field_selector(group, "");
    }
    return davit::done();
  };
  const davit::Controller controller = setup.controller("selected", reconcile).handle();
  setup.on_start([=](Context& ctx) {
    ctx.set_field_selector(group, selector);
    ctx.enqueue(controller, {.name = "all"});
  });
}

void setup(davit::Setup& setup) {
  const Json config = setup.config();
  setup.supports_plans();
  if (config["applyAtStart"] == "on-leading") setup.on_leading([](Context&) {});
  if (config["applyAtStart"] == "allow-in") setup.allow_in("a", kinds::pod, {"get"});
  if (config["applyAtStart"] == "field-selector")
    setup.on_start([](Context& ctx) { ctx.set_field_selector({}, ""); });
  if (config.contains("selectIn"))
    return watch_selected(setup, std::string(config["selectIn"].as_string()),
                          std::string(config["selector"].as_string()));
  if (config.contains("applyAtStart")) {
    setup.on_start([config](Context& ctx) {
      ctx.send(with_option(Request::apply(Json::object()), config["applyAtStart"].as_string()));
    });
    return;
  }

  const davit::Cache maps = setup.watch(kinds::config_map);
  setup.allow(kinds::pod, {"get", "create", "patch", "delete"});
  if (config.contains("onLeading")) act_on_leading(setup, maps, std::string(config["onLeading"].as_string()));
  if (config.contains("token")) use_token(setup, maps, std::string(config["token"].as_string()));
  if (config["withoutController"].as_bool()) return;

  const std::array metrics{setup.counter({.name = "newer_total", .labels = {"namespace", "name"}}),
                           setup.gauge({.name = "newer_level", .labels = {"place", "name"}}),
                           setup.histogram({.name = "newer_sizes", .labels = {"namespace", "name"}}, {1})};
  const auto reconcile = [=](Context& ctx, const davit::Key& key) {
    const auto map = ctx.get(maps, key);
    for (const davit::Metric metric : metrics)
      map ? ctx.record(metric, {key.ns, key.name}) : ctx.remove_series(metric, {key.ns, key.name});
    if (map && map->json()["data"].contains("send")) send_for(ctx, *map);
    ctx.info(concat("reconciled ", key.name));
    return davit::done();
  };
  setup.controller("newer", reconcile).reconciles(maps);
}

constexpr std::string_view schema = R"(
type: object
properties:
  applyAtStart: {type: string}
  onLeading: {type: string}
  selectIn: {type: string}
  selector: {type: string}
  token: {type: string, format: secret}
  withoutController: {type: boolean}
)";

}  // namespace

DAVIT_PLUGIN(setup, .name = "newer", .version = "1.0.0", .config_schema = schema)
