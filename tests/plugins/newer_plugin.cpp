// A plugin that uses what ABI 1.1 added, as its settings and a ConfigMap's `data.do` tell it to.

#include <davit/plugin.hpp>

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
  const std::string_view verb = map["data"]["do"].as_string();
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

void setup(davit::Setup& setup) {
  const Json config = setup.config();
  if (config.contains("applyAtStart")) {
    setup.on_start([config](Context& ctx) {
      ctx.send(with_option(Request::apply(Json::object()), config["applyAtStart"].as_string()));
    });
    return;
  }

  const davit::Cache maps = setup.watch(kinds::config_map);
  setup.allow(kinds::pod, {"get", "create", "patch", "delete"});
  const auto reconcile = [=](Context& ctx, const davit::Key& key) {
    const auto map = ctx.get(maps, key);
    if (map && map->json()["data"].contains("do")) send_for(ctx, *map);
    return davit::done();
  };
  setup.controller("newer", reconcile).reconciles(maps);
}

constexpr std::string_view schema = R"(
type: object
properties:
  applyAtStart: {type: string}
)";

}  // namespace

DAVIT_PLUGIN(setup, .name = "newer", .version = "1.0.0", .config_schema = schema)
