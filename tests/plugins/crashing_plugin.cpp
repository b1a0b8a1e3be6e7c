// A plugin for tests of reloads and crashes. It copies a ConfigMap's `data.value` into the annotation `seen`.
// Its webhooks label a ConfigMap with its version and greeting. It fails in the way that `data.do` or its
// config names.

#include <davit/plugin.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <list>
#include <memory>
#include <stdexcept>
#include <thread>

namespace {

using davit::Context;
using davit::Json;
using davit::Object;
using namespace std::chrono_literals;

// Tests make a new version by changing this string in the built file.
constexpr std::string_view version = "edition-000";

// These functions use volatile so that the compiler cannot remove their faults.
void segfault() {
  int* volatile nowhere = nullptr;
  *nowhere = 1;
}

int overflow(const volatile char* outer) {
  std::array<volatile char, 1024> frame{};
  return *outer == 0 ? overflow(frame.data()) + frame[1] : 0;
}

// This stops at 512 MiB, in case the process has no memory limit.
void eat_memory() {
  static std::list<std::string> eaten;
  while (eaten.size() < 512) eaten.emplace_back(std::size_t{1} << 20U, 'x');
}

// This ignores cancellation.
void hang(std::string_view until_file) {
  while (::access(std::string(until_file).c_str(), F_OK) != 0) std::this_thread::sleep_for(10ms);
}

void misbehave(Context& ctx, const Json& data) {
  const Json& action = data["do"];
  if (action.is_string()) ctx.info("misbehaving");
  if (action == "segfault") segfault();
  if (action == "overflow") overflow("");
  if (action == "abort") std::abort();
  if (action == "eat") eat_memory();
  if (action == "dawdle") ctx.sleep(1h);
  if (action == "hang") hang(data["until"].as_string());
  if (action == "fail") throw davit::Error(davit::Code::Failed, "told to fail");
}

// The lock is held from start to stop, so an instance fails to start while another runs.
void keep_lock(davit::Setup& setup, const std::string& file) {
  const auto fd = std::make_shared<int>(-1);
  setup.on_start([fd, file](Context&) {
    *fd = ::open(file.c_str(), O_CREAT | O_RDONLY | O_CLOEXEC, 0600);
    if (::flock(*fd, LOCK_EX | LOCK_NB) != 0) throw std::runtime_error("another instance is running");
  });
  setup.on_stop([fd](Context&) { ::close(*fd); });
}

void add_webhook(davit::Setup& setup, std::string_view name, bool lenient) {
  const std::string stamp = davit::concat(setup.config()["greeting"].as_string(), ".", version);
  const auto label = [stamp](Context& ctx, const davit::Review&, Json& map) {
    if (map["data"]["review"] == "segfault") segfault();
    if (map["data"]["review"] == "slowly") ctx.sleep(20ms);
    map.edit("metadata").edit("labels").set("stamp", stamp);
    return davit::allow();
  };
  setup.mutates(davit::concat(name, ".crashing.example"), {davit::kinds::config_map}, label,
                {.operations = {"CREATE"}, .labels = name, .ignore_failure = lenient});
}

void setup(davit::Setup& setup) {
  const Json config = setup.config();
  if (config["fail"] == "setup") throw std::runtime_error("told to fail");
  if (config["fail"] == "segfault") segfault();
  if (config["fail"] == "start") setup.on_start([](Context&) { throw std::runtime_error("told to fail"); });
  if (config["lock"].is_string()) keep_lock(setup, std::string(config["lock"].as_string()));
  add_webhook(setup, "strict", false);
  add_webhook(setup, "lenient", true);

  const davit::Cache maps = setup.watch(davit::kinds::config_map);
  setup.allow(davit::kinds::config_map, {"patch"});
  const auto reconcile = [maps](Context& ctx, const davit::Key& key) {
    const auto map = ctx.get(maps, key);
    if (!map) return davit::done();
    const Json& data = (*map)["data"];
    misbehave(ctx, data);
    if (data["do"] == "warn-and-give-up") ctx.warning_event(*map, "GivingUp", "told to warn");
    if (data["do"].as_string().ends_with("give-up")) return davit::failed_terminally("told to give up");
    if (data["value"] != (*map)["metadata"]["annotations"]["seen"]) {
      ctx.patch(*map, {{"metadata", {{"annotations", {{"seen", data["value"]}}}}}});
    }
    return data["do"] == "requeue" ? davit::requeue_after(1h) : davit::done();
  };
  const auto filter = [](const Object&, const Object& after) {
    if (after["data"]["filter"] == "hang") hang({});
    return true;
  };
  setup
      .controller("crashing", reconcile,
                  {.workers = 2, .timeout = davit::parse_duration(config["timeout"].as_string()) / 1ms * 1ms})
      .reconciles(maps, filter);
}

constexpr std::string_view schema = R"(
type: object
properties:
  fail: {type: string, enum: [setup, segfault, start]}
  greeting: {type: string, default: hello}
  lock: {type: string}
  timeout: {type: string, format: duration, default: 5m}
)";

}  // namespace

DAVIT_PLUGIN(setup, .name = "crashing", .version = version, .config_schema = schema)
