// Webhooks on ConfigMaps that do what the object's `data.do` tells them to.

#include <davit/plugin.hpp>

#include <unistd.h>

#include <stdexcept>
#include <thread>

namespace {

using davit::concat;
using davit::Context;
using davit::Json;
using davit::Review;
using namespace std::chrono_literals;
namespace kinds = davit::kinds;

void sign(Json& map, std::string_view signature) {
  if (map["data"]["do"] == "sign")
    map.edit("data").set("signed", concat(map["data"]["signed"].as_string(), signature));
}

void leave_traces(Context& ctx, const Review& review) {
  const Json metadata{{"namespace", review.ns()}, {"generateName", "trace-"}};
  ctx.event(ctx.create({{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", metadata}}), "Traced",
            "as told");
}

davit::Verdict mutate(Context& ctx, const Review& review, Json& map) {
  const std::string action(map["data"]["do"].as_string());
  const std::string until_file(map["data"]["until"].as_string());
  sign(map, "z");
  if (action == "annotate" || action == "trace") map.edit("metadata").edit("annotations").set("a/b", "set");
  if (action == "escape") map.edit("metadata").edit("annotations").set("a/b~c", "set");
  if (action == "trace") leave_traces(ctx, review);
  if (action == "throw") throw std::logic_error("a bug");
  if (action == "wait") ctx.sleep(1h);
  // This ignores its deadline.
  while (action == "hang" && ::access(until_file.c_str(), F_OK) != 0) std::this_thread::sleep_for(10ms);
  return davit::allow();
}

davit::Verdict validate(Context& /*ctx*/, const Review& review) {
  if (review.operation() == "DELETE" && review.object().is_null() &&
      review.old_object()["data"]["do"] == "stay") {
    return davit::deny(concat(review.ns(), "/", review.name(), " must stay"));
  }
  if (review.object()["data"]["do"] != "deny") return davit::allow();
  review.warn("two\nlines");
  return davit::deny("as told", 422);
}

void setup(davit::Setup& setup) {
  const Json& config = setup.config();
  setup.allow(kinds::config_map, {"create"});
  setup.records_events();
  setup.mutates(config["name"].as_string(), {kinds::config_map}, mutate,
                {.labels = "!exempt",
                 .conditions = {{"named", "!has(request.name) || request.name != 'exempt'"}},
                 .ignore_failure = config["ignoreFailure"].as_bool(),
                 .has_side_effects = true,
                 .timeout = std::chrono::seconds(config["timeout"].as_int()),
                 .path = "/mutate"});
  const auto second = [](Context&, const Review&, Json& map) {
    sign(map, "a");
    return davit::allow();
  };
  setup.mutates("a.test.example", {kinds::config_map}, second, {.operations = {"CREATE"}, .labels = "sign"});
  setup.validates("check.test.example", {kinds::config_map}, validate,
                  {.operations = {"CREATE", "DELETE"}, .path = "/validate"});
}

constexpr std::string_view schema = R"(
type: object
properties:
  name: {type: string, default: z.test.example}
  ignoreFailure: {type: boolean, default: false}
  timeout: {type: integer, default: 10}
)";

}  // namespace

DAVIT_PLUGIN(setup, .name = "admitting", .version = "1.0.0", .description = "Admits as it is told",
             .config_schema = schema)
