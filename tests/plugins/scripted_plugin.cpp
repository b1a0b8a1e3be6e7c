// A plugin that does what a ConfigMap's `data.do` tells it to, and logs "did ACTION" with what it saw.

#include <davit/plugin.hpp>

#include <unistd.h>

#include <latch>
#include <memory>
#include <stdexcept>
#include <thread>

namespace {

using davit::concat;
using davit::Context;
using davit::Json;
using davit::Object;
using davit::Request;
using namespace std::chrono_literals;
namespace kinds = davit::kinds;

constexpr davit::Kind widget{"test.example/v1", "Widget", "widgets"};

struct Handles {
  davit::Cache maps;
  davit::Index by_colour;
  davit::Metric actions;
};

Json child_of(const Object& parent, std::string_view name) {
  return {{"apiVersion", "v1"},
          {"kind", "ConfigMap"},
          {"metadata",
           {{"namespace", parent.ns()},
            {"name", name},
            {"ownerReferences", Json::array({davit::controller_reference(parent.json())})}}},
          {"data", {{"colour", "red"}}}};
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
    return "no failure";
  } catch (const davit::Error& error) {
    return concat(static_cast<int>(error.code()), " ", error.reason());
  }
}

std::string make_children(Context& ctx, const Object& map, const Handles& handles) {
  if (ctx.owned_by(handles.maps, map).empty()) {
    std::vector<davit::Pending> wave;
    wave.reserve(40);
    for (int i = 0; i < 40; ++i)
      wave.push_back(ctx.start(Request::create(child_of(map, concat("child-", i)))));
    for (const davit::Pending pending : wave) ctx.wait(pending);
    ctx.send(Request::create(child_of(map, "imagined")).dry_run());
    static_cast<void>(ctx.start(Request::get(kinds::config_map, map.key())));
  }
  return concat(ctx.owned_by(handles.maps, map).size(), " owned, ",
                ctx.lookup(handles.by_colour, "red").size(), " red");
}

std::string write_each_way(Context& ctx, const Object& map) {
  const Object applied = ctx.send(Request::apply(child_of(map, "written"))).value();
  Json whole = applied.json();
  whole.edit("data").set("updated", "yes");
  const Object updated = ctx.send(Request::update(whole)).value();
  const Json addition = Json::array({{{"op", "add"}, {"path", "/data/patched"}, {"value", "yes"}}});
  const Object patched = ctx.send(Request::json_patch(updated, addition)).value();
  return concat(patched["data"].size(), " keys, ", failure_of([&] { ctx.send(Request::update(whole)); }));
}

std::string read_live(Context& ctx, const Object& map) {
  return concat(Json::parse(ctx.fetch_path("/version"))["major"].as_string(), ", ",
                ctx.fetch_all(kinds::config_map, {.ns = map.ns(), .fields = "metadata.name=read"}).size(),
                ", ", ctx.fetch(kinds::config_map, {std::string(map.ns()), "absent"}) ? "found" : "absent",
                ", ", failure_of([&] { ctx.create(child_of(map, map.name())); }), ", ",
                failure_of([&] { ctx.fetch(widget, map.key()); }), ", ",
                ctx.parse_yaml("[yes]", "text").dump());
}

void linger(Context& ctx, const std::string& until_file) {
  ctx.info("lingering");
  ctx.sleep(1h);
  ctx.info("cancelled");
  while (::access(until_file.c_str(), F_OK) != 0) std::this_thread::sleep_for(10ms);
}

davit::Result act(Context& ctx, const Object& map, const Handles& handles) {
  const std::string_view action = map["data"]["do"].as_string();
  if (action.empty()) return davit::done();
  ctx.record(handles.actions, {action});

  std::string saw;
  if (action == "throw") throw std::logic_error("a bug");
  if (action == "throw-int") throw 42;
  if (action == "give-up") return davit::failed_terminally("no use");
  if (action == "overstep") ctx.fetch(kinds::secret, map.key());
  if (action == "shut-down") ctx.request_shutdown("as told");
  if (action == "linger") linger(ctx, std::string(map["data"]["until"].as_string()));
  if (action == "linger") saw = concat(ctx.list(handles.maps, map.ns()).size(), " cached");
  if (action == "write-elsewhere") {
    const Json metadata{{"namespace", map["data"]["namespace"]}, {"name", "from-elsewhere"}};
    saw = failure_of(
        [&] { ctx.create({{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", metadata}}); });
  }
  if (action == "wave") saw = make_children(ctx, map, handles);
  if (action == "read") saw = read_live(ctx, map);
  if (action == "read-too-much")
    ctx.get_all({{.target = "/version", .max_body_bytes = 8}},
                [&](const auto& answer) { saw = answer.error; });
  if (action == "write") saw = write_each_way(ctx, map);
  if (action == "event") ctx.warning_event(map, "Told", "as told");
  for (int i = 0; action == "write-for-ever" && ctx.sleep(20ms); ++i)
    ctx.patch(map, {{"data", {{"count", concat(i)}}}});
  ctx.info(concat("did ", action), {{"saw", saw}});
  return davit::done();
}

// Adds two controllers that both read the same resourceVersion before either writes.
void add_rivals(davit::Setup& setup, davit::Cache maps) {
  const auto both_have_read = std::make_shared<std::latch>(2);
  for (const std::string name : {"left", "right"}) {
    const auto reconcile = [=](Context& ctx, const davit::Key& key) {
      const auto map = ctx.get(maps, key);
      if (!map || key.name != "contested") return davit::done();
      if (!both_have_read->try_wait()) both_have_read->arrive_and_wait();
      map->deleting() ? ctx.remove_finalizer(*map, "test.example/" + name)
                      : ctx.add_finalizer(*map, "test.example/" + name);
      return davit::done();
    };
    setup.controller(name, reconcile).reconciles(maps);
  }
}

// Adds controllers that log each key that they reconcile, as "CONTROLLER woke".
void add_listeners(davit::Setup& setup, davit::Cache maps) {
  const auto announce = [](std::string message) {
    return [message = std::move(message)](Context& ctx, const davit::Key&) {
      ctx.info(message);
      return davit::done();
    };
  };
  const auto named_in_data = [](const Context&, const Object& map) {
    if (map["data"]["wake"] == "throw") throw std::logic_error("a bug in a mapper");
    const std::string name(map["data"]["wake"].as_string());
    return name.empty() ? std::vector<davit::Key>() : std::vector<davit::Key>{{"", name, "part"}};
  };
  const auto not_muted = [](const Object&, const Object& after) { return !after.label("mute"); };
  setup.controller("owners", announce("owner woke"))
      .owns(setup.watch(kinds::config_map, {.labels = "child"}), kinds::deployment);
  setup.controller("mapped", announce("mapped woke")).watches(maps, named_in_data, not_muted);
  setup.controller("widgets", announce("widget woke")).reconciles(setup.watch(widget));
}

void setup(davit::Setup& setup) {
  const Json config = setup.config();
  if (config["fail"] == "setup") throw std::runtime_error("told to fail");

  Handles handles{.maps = setup.watch(kinds::config_map),
                  .actions = setup.counter({.name = "scripted_actions_total", .labels = {"action"}})};
  handles.by_colour = setup.index(handles.maps, [](const Object& map) {
    return std::vector{std::string(map["data"]["colour"].as_string())};
  });
  setup.allow(kinds::config_map, {"create", "patch", "update"});
  setup.allow(kinds::config_map, "finalizers", {"update"});
  setup.records_events();

  const auto reconcile = [handles](Context& ctx, const davit::Key& key) {
    const auto map = ctx.get(handles.maps, key);
    return map ? act(ctx, *map, handles) : davit::done();
  };
  setup
      .controller("scripted", reconcile,
                  {.workers = 10, .without_leadership = config["everywhere"].as_bool()})
      .reconciles(handles.maps);
  if (config["with"] == "rivals") add_rivals(setup, handles.maps);
  if (config["with"] == "listeners") add_listeners(setup, handles.maps);

  setup.on_start([config](Context& ctx) {
    ctx.spawn("waiter", [](Context& task) { task.info(task.sleep(1h) ? "task woke" : "task cancelled"); });
    if (config["fail"] == "start") throw std::runtime_error("told to fail");
  });
  setup.on_stop([](Context& ctx) { ctx.info("scripted stopped"); });
}

constexpr std::string_view schema = R"(
type: object
properties:
  everywhere: {type: boolean, default: false}
  fail: {type: string, enum: [setup, start]}
  with: {type: string, enum: [rivals, listeners]}
)";

}  // namespace

DAVIT_PLUGIN(setup, .name = "scripted", .version = "1.0.0", .description = "Does as it is told",
             .config_schema = schema)
