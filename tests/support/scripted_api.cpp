#include "scripted_api.hpp"

#include <davit/text.hpp>

#include <utility>

namespace davit::test {

using namespace std::chrono_literals;

namespace {

bool asks_for_the_version(const Received& request) {
  return request.parameter("limit") == "1";
}

}  // namespace

Json pod(std::string_view name, std::string_view version, std::string_view uid) {
  return {{"apiVersion", "v1"},
          {"kind", "Pod"},
          {"metadata",
           {{"namespace", "n"},
            {"name", name},
            {"resourceVersion", version},
            {"uid", uid.empty() ? name : uid}}}};
}

Json owned(Json object, std::string_view owner) {
  object.edit("metadata")
      .edit("ownerReferences")
      .push({{"apiVersion", "apps/v1"},
             {"kind", "Set"},
             {"name", owner},
             {"uid", owner},
             {"controller", true}});
  return object;
}

json::ObjectPtr object_of(const Json& json) {
  return json::Object::read(json.dump());
}

std::string describe(const cache::Change& change) {
  const json::Object& object = change.after ? *change.after : *change.before;
  const std::string_view change_or_add = change.before ? "update" : "add";
  return concat(change.after ? change_or_add : "delete", " ", object.name(), "@", object.version(),
                object.owner_uid().empty() ? "" : " of ", object.owner_uid());
}

std::vector<std::string> describe(const std::vector<cache::Change>& changes) {
  std::vector<std::string> texts;
  texts.reserve(changes.size());
  for (const cache::Change& change : changes) texts.push_back(describe(change));
  return texts;
}

std::vector<std::string> names(const std::vector<json::ObjectPtr>& objects) {
  std::vector<std::string> texts;
  texts.reserve(objects.size());
  for (const json::ObjectPtr& object : objects)
    texts.push_back(concat(object->name(), "@", object->version()));
  return texts;
}

std::string event(std::string_view type, const Json& object) {
  return Json{{"type", type}, {"object", object}}.dump() + "\n";
}

Json status(int code, std::string_view reason) {
  return {{"apiVersion", "v1"}, {"kind", "Status"}, {"status", "Failure"},
          {"code", code},       {"reason", reason}, {"message", reason}};
}

Script page(std::string_view version, Json::Array items, std::string_view next) {
  const Json list{{"metadata", {{"resourceVersion", version}, {"continue", next}}},
                  {"items", Json::array(std::move(items))}};
  return [body = list.dump()](Exchange& exchange) { exchange.reply(200, body); };
}

Script events(std::string text) {
  return [text = std::move(text)](Exchange& exchange) {
    exchange.start_chunked();
    if (!text.empty()) exchange.send_chunk(text);
  };
}

Script refuse(const Json& failure) {
  return [failure](Exchange& exchange) {
    exchange.reply(static_cast<int>(failure["code"].as_int()), failure.dump());
  };
}

ScriptedApi::ScriptedApi(const cache::WatchTiming& timing)
    : server_([this](Exchange& exchange) { answer(exchange); }),
      client_({.server = server_.url()}),
      discovery_(client_),
      factory_(client_, discovery_, timing) {}

cache::WatchTiming ScriptedApi::quick_timing() {
  return {.backoff = {.first = 1ms, .longest = 4ms}, .poll = 5ms};
}

void ScriptedApi::script(std::vector<Script> steps) {
  const std::scoped_lock lock(mutex_);
  for (Script& step : steps) script_.push_back(std::move(step));
}

std::size_t ScriptedApi::unserved_steps() {
  const std::scoped_lock lock(mutex_);
  return script_.size();
}

cache::Informer& ScriptedApi::watch(const cache::WatchSpec& spec) {
  // The lock is held so that no step is served before the handler is subscribed.
  const std::scoped_lock lock(mutex_);
  informer_ = factory_.acquire(spec);
  subscription_ = informer_->subscribe([this](const cache::Change& change) {
    const std::scoped_lock recording(changes_mutex_);
    changes_.push_back(describe(change));
  });
  return *informer_;
}

std::vector<std::string> ScriptedApi::changes() {
  const std::scoped_lock lock(changes_mutex_);
  return changes_;
}

std::vector<Received> ScriptedApi::requests() const {
  std::vector<Received> all = server_.requests();
  std::erase_if(all, [](const Received& request) {
    return !request.path.starts_with("/api/v1/") || asks_for_the_version(request);
  });
  return all;
}

std::vector<std::string> ScriptedApi::steps() const {
  std::vector<std::string> texts;
  for (const Received& request : requests()) {
    const std::string token = request.parameter("continue");
    const std::string_view verb = request.parameter("watch") == "true" ? "watch" : "list";
    const std::string version = request.parameter("resourceVersion");
    texts.push_back(concat(request.method == "GET" ? verb : request.method, version.empty() ? "" : " ",
                           version, token.empty() ? "" : " from ", token));
  }
  return texts;
}

void ScriptedApi::answer(Exchange& exchange) {
  const std::string& path = exchange.request().path;
  if (path == "/api/v1") {
    exchange.reply(200, serves_pods_ ? R"({"resources":[{"name":"pods","kind":"Pod","namespaced":true}]})"
                                     : R"({"resources":[]})");
    return;
  }
  if (asks_for_the_version(exchange.request())) return page(concat(current_version_.load()), {})(exchange);
  if (!path.starts_with("/api/v1/")) {
    exchange.reply(path.starts_with("/apis/broken.test/") ? 503 : 404, R"({"kind":"Status"})");
    return;
  }
  do {
    std::unique_lock lock(mutex_);
    if (script_.empty()) continue;
    const Script step = std::move(script_.front());
    script_.pop_front();
    lock.unlock();
    step(exchange);
    return;
  } while (!exchange.closed(2ms));
}

}  // namespace davit::test
