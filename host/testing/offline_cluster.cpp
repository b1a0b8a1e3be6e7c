#include "offline_cluster.hpp"

#include "api/response.hpp"
#include "manager/plugin_set.hpp"
#include "net/request_writer.hpp"
#include "net/url.hpp"

#include <davit/base64.hpp>
#include <davit/kind.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::offline {
namespace {

using Verb = client::Operation::Verb;

plan::Inputs read_config(const std::string& file) {
  manager::PluginSet plugins = manager::PluginSet::read(file);
  const log::Level level = plugins.config.log_level;
  log::configure(level == log::Level::Info ? log::Level::Warning : level, plugins.config.log_format);
  return {.config = std::move(plugins.config), .libraries = std::move(plugins.libraries)};
}

// A test has named its plugins, so they run even if they do not declare that they support plans.
std::list<bridge::Instance> set_up_plugins(const plan::Inputs& inputs) {
  std::list<bridge::Instance> plugins;
  for (const config::Plugin& plugin : inputs.config.plugins)
    plugins.emplace_back(inputs.libraries.at(plugin.name), plugin);
  return plugins;
}

Error invalid_path(std::string_view path, std::string_view cause) {
  return {Code::Invalid, concat("the path ", quote(path), " ", cause)};
}

Error unknown_resource(std::string_view path) {
  return api::status_error(404, "NotFound", concat("no plugin or object has the resource of ", quote(path)));
}

cache::WatchSpec selectors_of(std::string_view path, std::string_view query) {
  cache::WatchSpec spec;
  for (const std::string_view parameter : split(query, '&')) {
    const std::string_view name = parameter.substr(0, parameter.find('=') + 1);
    if (name != "labelSelector=" && name != "fieldSelector=")
      throw invalid_path(path, "may have only the parameters labelSelector and fieldSelector");
    (name == "labelSelector=" ? spec.labels : spec.fields) = parameter.substr(name.size());
  }
  return spec;
}

}  // namespace

Cluster::Cluster(const std::string& config_file, Responder responder)
    : responder_(std::move(responder)),
      inputs_(read_config(config_file)),
      host_(inputs_, *source_, set_up_plugins(inputs_)) {
  host_.services.plan = this;
  host_.services.make_client = [this, inner = host_.services.make_client](const std::string& name) {
    const bridge::Instance& plugin = *std::ranges::find(host_.plugins, name, &bridge::Instance::name);
    return std::make_shared<OfflineClient>(inner(name), plugin, host_, requests_);
  };
  host_.kinds.resolve("v1", "Event", {});
  start_plugins();
}

void Cluster::start_plugins() {
  host_.start_plugins({});
  // An error with no author is about a plugin's start or one of its caches.
  for (const plan::Problem& problem : host_.findings.report().errors) {
    if (problem.author == plan::Author()) throw Error(Code::Failed, problem.message);
  }
}

void Cluster::restart() {
  host_.replace_plugins();
  rounds_.clear();
  start_plugins();
}

void Cluster::advance(std::chrono::milliseconds duration) {
  if (duration.count() < 0 || duration > std::chrono::years(100))
    throw Error(Code::Invalid, "the clock can move only forward, and by at most 100 years");
  rounds_.advance(host_, duration);
}

Json Cluster::errors() const {
  const std::vector<std::string> errors = rounds_.errors();
  return Json::array({errors.begin(), errors.end()});
}

Cluster::Target Cluster::locate(std::string_view path) {
  const std::size_t mark = std::min(path.find('?'), path.size());
  std::vector<std::string_view> steps = split(path.substr(0, mark), '/');
  const bool is_core = path.starts_with("/api/");
  const std::size_t prefix = is_core ? 3 : 4;
  if ((!is_core && !path.starts_with("/apis/")) || steps.size() <= prefix)
    throw invalid_path(path, "does not name a resource");
  const std::string api_version = is_core ? std::string(steps[2]) : concat(steps[2], "/", steps[3]);
  steps.erase(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(prefix));

  Target target{.selectors = selectors_of(path, path.substr(std::min(mark + 1, path.size())))};
  if (steps.size() > 2 && steps[0] == "namespaces" && steps[2] != "status") {
    target.selectors.ns = steps[1];
    steps.erase(steps.begin(), steps.begin() + 2);
  }
  if (steps.size() > 3 || (steps.size() == 3 && steps[2] != "status"))
    throw invalid_path(path, "has a subresource other than status");
  steps.resize(3);
  target.resource = host_.kinds.find_by_plural(api_version, steps[0], {});
  target.attributes = {"create", std::string(group_of(api_version)), std::string(steps[0]),
                       target.selectors.ns, std::string(steps[1])};
  target.subresource = steps[2];
  return target;
}

Json Cluster::get(std::string_view path) {
  const Target target = locate(path);
  if (target.attributes.name.empty()) throw invalid_path(path, "names no object");
  if (!target.resource) return {};
  const json::ObjectPtr object =
      host_.overlay.get(*target.resource, {target.attributes.ns, target.attributes.name}, {});
  return object ? Json::parse(object->text()) : Json();
}

Json Cluster::list(std::string_view path) {
  const Target target = locate(path);
  if (!target.attributes.name.empty()) throw invalid_path(path, "names one object");
  Json items = Json::array();
  if (target.resource) {
    for (const json::ObjectPtr& object : host_.overlay.list(*target.resource, target.selectors, {}))
      items.push(Json::parse(object->text()));
    return items;
  }
  // A list of a misspelt resource must fail, or a test that expects it to be empty would always pass.
  const auto may_create = [&](const bridge::Instance& plugin) {
    return plugin.declarations().rbac.allows(target.attributes);
  };
  if (std::ranges::none_of(host_.plugins, may_create)) throw unknown_resource(path);
  return items;
}

Json Cluster::patch(std::string_view path, const Json& patch) {
  return write_at(path,
                  {.verb = patch.is_array() ? Verb::JsonPatch : Verb::MergePatch, .body = patch.dump()});
}

Json Cluster::remove(std::string_view path, const Json& options) {
  return write_at(path, {.verb = Verb::Delete,
                         .dry_run = !options["dryRun"].empty(),
                         .uid = std::string(options["preconditions"]["uid"].as_string()),
                         .version = std::string(options["preconditions"]["resourceVersion"].as_string()),
                         .propagation = std::string(options["propagationPolicy"].as_string("Background"))});
}

Json Cluster::apply(const Json& object, std::string_view ns) {
  const Json& metadata = object["metadata"];
  if (!object["apiVersion"].is_string() || !object["kind"].is_string() || !metadata["name"].is_string())
    throw Error(Code::Invalid, "an object needs an apiVersion, a kind and a metadata.name");
  return write(*host_.kinds.resolve(object["apiVersion"].as_string(), object["kind"].as_string(), {}),
               {.verb = Verb::Apply,
                .ns = std::string(metadata["namespace"].as_string(ns)),
                .name = std::string(metadata["name"].as_string()),
                .body = object.dump()});
}

Json Cluster::write_at(std::string_view path, client::Operation operation) {
  const Target target = locate(path);
  if (target.attributes.name.empty()) throw invalid_path(path, "names no object");
  if (!target.resource) throw unknown_resource(path);
  operation.ns = target.attributes.ns;
  operation.name = target.attributes.name;
  operation.subresource = target.subresource;
  return write(*target.resource, std::move(operation));
}

Json Cluster::write(const api::Resource& resource, client::Operation operation) {
  operation.field_manager = "test";
  return Json::parse(host_.writer.perform(resource, operation, {}, {})->text());
}

void Cluster::note_effect(const std::string& /*plugin*/, std::string text) {
  effects_.add(std::move(text));
}

void Cluster::note_timer(const std::string& controller, const Key& key, os::Duration delay) {
  rounds_.add_timer(controller, key, delay);
}

std::optional<net::Response> Cluster::respond(const std::string& /*plugin*/, const net::Download& request) {
  std::string url = request.url;
  net::append_query(url, request.query);
  Json headers = Json::object();
  for (const auto& [name, value] : request.headers) {
    Json& joined = headers.edit(lower_case(name));
    joined = joined.is_null() ? value : concat(joined.as_string(), ", ", value);
  }
  const Json given = responder_({{"method", request.method},
                                 {"url", url},
                                 {"headers", headers},
                                 {"body", encode_base64(request.body)}});
  if (given["status"].as_int() == 0) {
    throw Error(net::is_safe({.method = request.method}) ? Code::Unreachable : Code::OutcomeUnknown,
                "the connection was closed with no response");
  }
  net::Response response{.status = static_cast<int>(given["status"].as_int()),
                         .body = decode_base64(given["body"].as_string())};
  for (const auto& [name, value] : given["headers"].members())
    response.headers.emplace_back(name, value.as_string());
  return response;
}

}  // namespace davit::offline
