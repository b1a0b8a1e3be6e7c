#include <davit/testing/offline_cluster.hpp>

#include "internal.hpp"

#include <davit/base64.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <mutex>

namespace davit::test {
namespace {

std::vector<std::string> strings_of(const Json& array) {
  std::vector<std::string> strings;
  for (const Json& item : array.items()) strings.emplace_back(item.as_string());
  return strings;
}

Json offline_config(const Json& given) {
  Json config = detail::with_plugins_beside_test(given);
  if (!config.contains("version")) config.set("version", 1);
  // A host finds davit's own plugins relative to its program, which here is the test.
  const auto prefix = std::filesystem::path(detail::program()).parent_path().parent_path();
  config.edit("pluginPath").push((prefix / "lib/davit/plugins").native());
  return config;
}

}  // namespace

struct OfflineCluster::State {
  Json respond_to(const Json& given) {
    HttpRequest request{.method = std::string(given["method"].as_string()),
                        .url = std::string(given["url"].as_string()),
                        .body = decode_base64(given["body"].as_string())};
    for (const auto& [name, value] : given["headers"].members()) request.headers[name] = value.as_string();
    const std::scoped_lock lock(mutex);
    http_requests.push_back(request);
    if (!respond) throw Error(Code::Unreachable, "the test has not called on_http");
    const HttpResponse response = respond(request);
    Json headers = Json::object();
    for (const auto& [name, value] : response.headers) headers.set(name, value);
    return {{"status", response.status}, {"body", encode_base64(response.body)}, {"headers", headers}};
  }

  static davit_test_reply on_request(void* self, davit_str request) {
    try {
      const Json response = static_cast<State*>(self)->respond_to(Json::parse({request.ptr, request.len}));
      return {DAVIT_OK, ::strdup(response.dump().c_str())};
    } catch (const Error& error) {
      return {static_cast<davit_code>(error.code()), ::strdup(error.what())};
    } catch (const std::exception& error) {
      return {DAVIT_FAILED, ::strdup(error.what())};
    }
  }

  // This is recursive so that `respond` may call `http_requests`.
  std::recursive_mutex mutex;
  std::function<HttpResponse(const HttpRequest&)> respond;
  std::vector<HttpRequest> http_requests;
  Scratch folder;
  std::unique_ptr<davit_test_offline, decltype(&davit_test_stop_offline)> host{nullptr,
                                                                               davit_test_stop_offline};
};

OfflineCluster::OfflineCluster(const OfflineOptions& options) : state_(std::make_unique<State>()) {
  const std::string file = state_->folder.write("config.yaml", offline_config(options.config).dump());
  davit_test_offline* host = nullptr;
  detail::take(davit_test_start_offline(detail::to_davit_str(file), State::on_request, state_.get(), &host));
  state_->host.reset(host);
}

// NOLINTNEXTLINE(bugprone-exception-escape): `errors` throws only for lack of memory.
OfflineCluster::~OfflineCluster() {
  // What the function has captured may have been destroyed already, and a plugin's stop may send a request.
  on_http(nullptr);
  if (!testing::Test::HasFailure() && std::uncaught_exceptions() == 0) return;
  for (const std::string& error : errors()) std::cerr << "The latest reconcile failed: " << error << '\n';
}

Json OfflineCluster::ask(std::string_view command, const Json& arguments) const {
  using detail::to_davit_str;
  return Json::parse(detail::take(
      davit_test_ask_offline(state_->host.get(), to_davit_str(command), to_davit_str(arguments.dump()))));
}

Json OfflineCluster::get(std::string_view path) {
  return ask("get", {{"path", path}});
}

Json::Array OfflineCluster::list(std::string_view path) {
  return std::move(ask("list", {{"path", path}}).edit_items());
}

Json OfflineCluster::patch(std::string_view path, const Json& patch) {
  return ask("patch", {{"path", path}, {"patch", patch}});
}

void OfflineCluster::remove(std::string_view path, const Json& options) {
  std::ignore = ask("remove", {{"path", path}, {"options", options}});
}

Json OfflineCluster::apply(const Json& object, std::string_view ns) {
  return ask("apply", {{"object", object}, {"namespace", ns}});
}

std::vector<Json> OfflineCluster::apply_yaml(std::string_view text, std::string_view ns) {
  std::vector<Json> objects = yaml_documents(text);
  for (Json& object : objects) object = apply(object, ns);
  return objects;
}

void OfflineCluster::settle() {
  advance({});
}

void OfflineCluster::advance(std::chrono::milliseconds duration) {
  std::ignore = ask("advance", duration.count());
}

Time OfflineCluster::now() const {
  return parse_time(ask("now").as_string());
}

void OfflineCluster::restart() {
  std::ignore = ask("restart");
}

void OfflineCluster::on_http(std::function<HttpResponse(const HttpRequest&)> respond) {
  const std::scoped_lock lock(state_->mutex);
  state_->respond = std::move(respond);
}

std::vector<OfflineCluster::HttpRequest> OfflineCluster::http_requests() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->http_requests;
}

std::vector<Audited> OfflineCluster::requests() const {
  const Json all = ask("requests");
  std::vector<Audited> found;
  for (const Json& one : all.items()) {
    const auto text = [&](std::string_view key) { return std::string(one[key].as_string()); };
    found.push_back({.verb = text("verb"),
                     .resource = text("resource"),
                     .ns = text("namespace"),
                     .name = text("name"),
                     .uri = text("uri"),
                     .code = static_cast<int>(one["code"].as_int()),
                     .received = parse_time(text("received"))});
  }
  return found;
}

std::ptrdiff_t OfflineCluster::writes_to(std::string_view resource) const {
  return std::ranges::count_if(
      requests(), [&](const Audited& request) { return request.is_write() && request.resource == resource; });
}

std::vector<std::string> OfflineCluster::errors() const {
  return strings_of(ask("errors"));
}

std::vector<std::string> OfflineCluster::effects() const {
  return strings_of(ask("effects"));
}

std::ostream& operator<<(std::ostream& stream, const OfflineCluster::HttpRequest& request) {
  return stream << request.method << ' ' << request.url;
}

}  // namespace davit::test
