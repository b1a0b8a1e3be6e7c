#include <davit/context.hpp>

#include "boundary.hpp"

#include <davit/metadata.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <poll.h>

#include <algorithm>
#include <exception>
#include <limits>

namespace davit {
namespace {

using detail::check;
using detail::from_abi;
using detail::tables;
using detail::to_abi;

std::optional<Object> adopt(const davit_object* object) {
  if (!object) return std::nullopt;
  Object adopted = Object::adopt(object);
  detail::KeptObjects::keep(adopted);
  return adopted;
}

std::vector<Object> retain(const davit_objects& lent) {
  std::vector<Object> objects;
  objects.reserve(lent.count);
  for (const davit_object* object : std::span(lent.items, lent.count))
    objects.push_back(Object::retain(object));
  return objects;
}

std::vector<davit_pair> pairs_to_abi(Pairs pairs) {
  std::vector<davit_pair> converted;
  converted.reserve(pairs.size());
  for (const auto& [key, value] : pairs) converted.push_back({to_abi(key), to_abi(value)});
  return converted;
}

davit_source source_to_abi(const Source& source) {
  return {to_abi(source.api_version), to_abi(source.kind), to_abi(source.ns)};
}

Object save_difference(Context& context, const Object& object, Json difference,
                       std::string_view subresource) {
  if (difference.empty()) return object;
  difference.edit("metadata").set("resourceVersion", object.resource_version());
  return context.send(Request::merge_patch(object, difference).subresource(subresource)).value();
}

Error stale_cache(std::string_view kind, std::string_view name) {
  return {concat("the cache is behind the API server for the ", kind, " ", name),
          {{"code", 409}, {"reason", "Conflict"}}};
}

void record_event(davit_call* call, bool warning, const Object& about, std::string_view reason,
                  std::string_view message, std::string_view source) {
  const davit_event event{sizeof event,   warning,         about.raw(),
                          to_abi(reason), to_abi(message), to_abi(source)};
  check(call, tables().events[&davit_events_ext::record](call, &event));
}

// An exception cannot pass through the host, so it is carried around it.
void get_each(davit_call* call, const std::vector<const davit_http_request*>& requests,
              const std::function<void(const davit_http_response&)>& on_response) {
  struct Receiver {
    const std::function<void(const davit_http_response&)>& function;
    std::exception_ptr failure;
  } receiver{on_response, nullptr};
  const auto receive = [](void* context, davit_call*, const davit_http_response* response) -> davit_code {
    auto& self = *static_cast<Receiver*>(context);
    try {
      self.function(*response);
      return DAVIT_OK;
    } catch (...) {
      self.failure = std::current_exception();
      return DAVIT_FAILED;
    }
  };
  const davit_code code =
      tables().http[&davit_http_ext::get_all](call, requests.data(), requests.size(), receive, &receiver);
  if (receiver.failure) std::rethrow_exception(receiver.failure);
  check(call, code);
}

}  // namespace

std::optional<Object> Context::get(Cache cache, const Key& key) const {
  const davit_object* object = nullptr;
  check(call_,
        tables().cache[&davit_cache_ext::get](call_, cache.raw, to_abi(key.ns), to_abi(key.name), &object));
  return adopt(object);
}

std::vector<Object> Context::list(Cache cache, std::string_view ns) const {
  davit_objects objects{};
  check(call_, tables().cache[&davit_cache_ext::list](call_, cache.raw, to_abi(ns), &objects));
  return retain(objects);
}

std::vector<Object> Context::owned_by(Cache cache, const Object& owner) const {
  davit_objects lent{};
  check(call_, tables().cache[&davit_cache_ext::owned_by](call_, cache.raw, to_abi(owner.uid()), &lent));
  std::vector<Object> objects = retain(lent);
  // Anyone can write a reference to an owner in another namespace, but it makes nothing theirs.
  if (!owner.ns().empty()) std::erase_if(objects, [&](const Object& one) { return one.ns() != owner.ns(); });
  return objects;
}

std::vector<Object> Context::lookup(Index index, std::string_view value) const {
  davit_objects objects{};
  check(call_, tables().cache[&davit_cache_ext::lookup](call_, index.raw, to_abi(value), &objects));
  return retain(objects);
}

void Context::keep_watching(CacheGroup group, const std::vector<Source>& sources) {
  std::vector<davit_source> converted(sources.size());
  std::ranges::transform(sources, converted.begin(), source_to_abi);
  check(call_, tables().watches[&davit_watches_ext::keep_watching](call_, group.raw, converted.data(),
                                                                   converted.size()));
}

Watched Context::watched(CacheGroup group, const Source& source) const {
  const davit_source raw = source_to_abi(source);
  Cache cache;
  const davit_code code = tables().watches[&davit_watches_ext::find](call_, group.raw, &raw, &cache.raw);
  if (code == DAVIT_OK) return {.cache = cache};
  return {.problem = detail::error_of(call_, code)};
}

std::optional<Resource> Context::discover(std::string_view api_version, std::string_view kind) {
  davit_resource resource{.struct_size = sizeof resource};
  const davit_code code =
      tables().api[&davit_api_ext::discover](call_, to_abi(api_version), to_abi(kind), &resource);
  if (code == DAVIT_NO_SUCH_KIND) return std::nullopt;
  check(call_, code);
  return Resource{std::string(from_abi(resource.plural)), resource.cluster_scoped != 0,
                  resource.has_status != 0};
}

std::optional<Object> Context::fetch(const Kind& kind, const Key& key) {
  try {
    return send(Request::get(kind, key));
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
    return std::nullopt;
  }
}

std::optional<Object> Context::get_or_fetch(Cache cache, const Kind& kind, const Key& key) {
  try {
    if (auto cached = get(cache, key)) return cached;
  } catch (const Error& error) {
    if (error.code() != Code::NotSynced) throw;
  }
  return fetch(kind, key);
}

void Context::confirm(const Object& seen) {
  std::optional<Object> current;
  try {
    // As a dry run, it does not make the host think that the plugin now holds the whole object.
    current = send(Request::get({seen.api_version(), seen.kind()}, seen.key()).dry_run());
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
  }
  if (!current || current->uid() != seen.uid() || current->resource_version() != seen.resource_version())
    throw stale_cache(seen.kind(), seen.name());
}

void Context::confirm_absent(const Kind& kind, const Key& key) {
  try {
    if (fetch(kind, key)) throw stale_cache(kind.name, key.name);
  } catch (const Error& error) {
    if (error.code() != Code::NoSuchKind) throw;
  }
}

std::vector<Object> Context::fetch_all(const Kind& kind, const ListOptions& options) {
  const davit_list_request request{sizeof request,     to_abi(kind.api_version), to_abi(kind.name),
                                   to_abi(options.ns), to_abi(options.labels),   to_abi(options.fields)};
  davit_objects objects{};
  check(call_, tables().api[&davit_api_ext::list](call_, &request, &objects));
  return retain(objects);
}

std::string Context::fetch_path(std::string_view path) {
  const davit_http_request request{sizeof request, to_abi(path)};
  std::string body;
  get_each(call_, {&request}, [&](const davit_http_response& response) {
    const std::string error(from_abi(response.error));
    if (response.code == DAVIT_REFUSED) throw Error(error, {{"code", response.http_status}});
    if (response.code != DAVIT_OK) throw Error(static_cast<Code>(response.code), error);
    body = from_abi(response.body);
  });
  return body;
}

void Context::get_all(const std::vector<HttpRequest>& requests,
                      const std::function<void(const HttpResponse&)>& on_response) {
  std::vector<davit_http_request> converted;
  std::vector<const davit_http_request*> pointers;
  converted.reserve(requests.size());
  pointers.reserve(requests.size());
  for (const HttpRequest& request : requests) {
    pointers.push_back(&converted.emplace_back(davit_http_request{.struct_size = sizeof(davit_http_request),
                                                                  .target = to_abi(request.target),
                                                                  .timeout_ms = request.timeout.count(),
                                                                  .max_body_bytes = request.max_body_bytes}));
  }
  get_each(call_, pointers, [&](const davit_http_response& response) {
    on_response({response.index, response.http_status, from_abi(response.body), from_abi(response.error)});
  });
}

Object Context::create(const Json& object) {
  return send(Request::create(object)).value();
}

Object Context::patch(const Object& object, Json changes) {
  // A UID cannot change, so the server refuses this patch for any other object.
  changes.edit("metadata").set("uid", object.uid());
  return send(Request::merge_patch(object, changes)).value();
}

Object Context::save(const Object& object, const Json& edited) {
  return save_difference(*this, object, merge_diff(object.json(), edited), {});
}

Object Context::save_status(const Object& object, const Json& status) {
  return save_difference(*this, object, merge_diff({{"status", object["status"]}}, {{"status", status}}),
                         "status");
}

Object Context::add_finalizer(const Object& object, std::string_view finalizer) {
  if (has_finalizer(object.json(), finalizer)) return object;
  Json finalizers = object["metadata"]["finalizers"];
  return save_difference(*this, object, {{"metadata", {{"finalizers", finalizers.push(finalizer)}}}}, {});
}

Object Context::remove_finalizer(const Object& object, std::string_view finalizer) {
  Json finalizers = object["metadata"]["finalizers"];
  if (std::erase(finalizers.edit_items(), Json(finalizer)) == 0) return object;
  return save_difference(*this, object, {{"metadata", {{"finalizers", finalizers}}}}, {});
}

void Context::remove(const Object& object) {
  if (object.deleting()) return;
  try {
    send(Request::remove(object));
  } catch (const Error& error) {
    // With the UID as the only precondition, a conflict means that the name has passed to another object.
    if (!error.is_not_found() && !error.is_conflict()) throw;
  }
}

void Context::remove_if_unchanged(const Object& object) {
  if (object.deleting()) return;
  try {
    send(Request::remove(object).if_unchanged(object));
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
  }
}

davit_request Context::prioritised(const Request& request) const {
  davit_request raw = request.raw();
  raw.priority = priority_;
  return raw;
}

std::optional<Object> Context::send(const Request& request) {
  const davit_request raw = prioritised(request);
  const davit_object* reply = nullptr;
  check(call_, tables().api[&davit_api_ext::send](call_, &raw, &reply));
  return adopt(reply);
}

Pending Context::start(const Request& request) {
  const davit_request raw = prioritised(request);
  Pending pending;
  check(call_, tables().api[&davit_api_ext::start](call_, &raw, &pending.raw));
  return pending;
}

std::optional<Object> Context::wait(Pending pending) {
  const davit_object* reply = nullptr;
  check(call_, tables().api[&davit_api_ext::wait](call_, pending.raw, &reply));
  return adopt(reply);
}

bool Context::has_write_backlog() const noexcept {
  const auto ask = tables().api.find(&davit_api_ext::has_write_backlog);
  return ask && ask(call_) != 0;
}

void Context::enqueue(Controller controller, const Key& key, std::chrono::milliseconds delay,
                      std::int32_t priority) {
  const davit_key raw = detail::key_to_abi(key);
  check(call_, tables().controller[&davit_controller_ext::enqueue](call_, controller.raw, &raw, delay.count(),
                                                                   priority));
}

void Context::spawn(std::string_view name, std::function<void(Context&)> task) {
  using Task = std::function<void(Context&)>;
  const auto run = [](void* context, davit_call* call) {
    const std::unique_ptr<Task> owned(static_cast<Task*>(context));
    Context own(call);
    return detail::guarded(call, [&] { (*owned)(own); });
  };
  const auto start_task = tables().tasks[&davit_tasks_ext::spawn];
  // Once spawned, the task may free itself at any moment.
  auto* const handed = new Task(std::move(task));
  const davit_code code = start_task(call_, to_abi(name), run, handed);
  if (code != DAVIT_OK) delete handed;
  check(call_, code);
}

void Context::event(const Object& about, std::string_view reason, std::string_view message,
                    std::string_view source) {
  record_event(call_, false, about, reason, message, source);
}

void Context::warning_event(const Object& about, std::string_view reason, std::string_view message,
                            std::string_view source) {
  record_event(call_, true, about, reason, message, source);
}

void Context::record(Metric metric, std::initializer_list<std::string_view> label_values,
                     double value) const {
  const auto values = detail::all_to_abi(label_values);
  check(call_,
        tables().metrics[&davit_metrics_ext::record](call_, metric.raw, values.data(), values.size(), value));
}

void Context::log(davit_level level, std::string_view message, Pairs fields) const {
  const auto pairs = pairs_to_abi(fields);
  tables().host->log(call_, level, to_abi(message), pairs.data(), pairs.size());
}

bool Context::is_tracing() const noexcept {
  const auto ask = tables().trace.find(&davit_trace_ext::enabled);
  return ask && ask(call_) != 0;
}

std::string Context::begin_span(std::string_view name, std::string_view parent, Pairs attributes) {
  if (!is_tracing()) return {};
  const auto pairs = pairs_to_abi(attributes);
  const davit_span_spec spec{sizeof spec, to_abi(name), to_abi(parent), pairs.data(), pairs.size()};
  davit_str traceparent{};
  check(call_, tables().trace[&davit_trace_ext::begin](call_, &spec, &traceparent));
  return std::string(from_abi(traceparent));
}

Json Context::parse_yaml(std::string_view yaml, std::string_view source) const {
  davit_str json{};
  check(call_, tables().yaml[&davit_yaml_ext::to_json](call_, to_abi(yaml), to_abi(source), &json));
  return Json::parse(from_abi(json));
}

std::chrono::milliseconds Context::remaining() const noexcept {
  return std::chrono::milliseconds(tables().host->remaining_ms(call_));
}

int Context::cancellation_fd() const {
  std::int32_t fd = -1;
  check(call_, tables().host->cancellation_fd(call_, &fd));
  return fd;
}

bool Context::sleep(std::chrono::milliseconds duration) {
  using std::chrono::milliseconds;
  using Clock = std::chrono::steady_clock;
  constexpr milliseconds longest_poll(std::numeric_limits<int>::max());
  pollfd cancellation{.fd = cancellation_fd(), .events = POLLIN};
  for (const auto began = Clock::now(); !cancelled();) {
    const milliseconds slept = std::chrono::floor<milliseconds>(Clock::now() - began);
    if (slept >= duration) return true;
    ::poll(&cancellation, 1,
           static_cast<int>(std::min({duration - slept, remaining(), longest_poll}).count()));
  }
  return false;
}

void Context::request_shutdown(std::string_view reason) {
  check(call_, tables().host->request_shutdown(call_, to_abi(reason)));
}

}  // namespace davit
