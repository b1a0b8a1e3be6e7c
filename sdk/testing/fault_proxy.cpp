#include "fault_proxy.hpp"

#include "internal.hpp"

#include <davit/metadata.hpp>
#include <davit/text.hpp>

#include <span>

namespace davit::test::detail {
namespace {

constexpr std::chrono::milliseconds watch_lateness{700};
// Events that were sent together are let through together.
constexpr std::chrono::milliseconds late_watch_burst{20};
// This is longer than the host's backoff after two failures. A watch that is not reopened by then is no
// longer wanted.
constexpr std::chrono::seconds time_to_reopen_a_watch{8};

/// The parts of a path such as /apis/apps/v1/namespaces/a/deployments/b/scale.
struct ApiPath {
  std::string api_version;
  std::string ns;
  std::string plural;
  std::string subresource;
};

ApiPath parse_api_path(std::string_view path) {
  const auto segments = split(path, '/');
  const std::size_t prefix = path.starts_with("/api/") ? 3 : 4;
  if (segments.size() <= prefix) return {};
  ApiPath parsed{.api_version = join(std::span(segments).subspan(2, prefix - 2), "/")};
  auto rest = std::span(segments).subspan(prefix);
  if (rest.size() > 2 && rest[0] == "namespaces") {
    parsed.ns = rest[1];
    rest = rest.subspan(2);
  }
  parsed.plural = rest[0];
  if (rest.size() > 2) parsed.subresource = rest[2];
  return parsed;
}

bool is_for_the_host_itself(const ApiPath& path, std::string_view host_ns) {
  const std::string_view group = group_of(path.api_version);
  return path.plural.empty() || path.ns == host_ns || path.plural == "events" ||
         group == "admissionregistration.k8s.io" || group == "apiextensions.k8s.io";
}

void answer_with(davit_test_exchange* exchange, Json status) {
  status.set("apiVersion", "v1").set("kind", "Status").set("status", "Failure");
  davit_test_answer(exchange, static_cast<std::int32_t>(status["code"].as_int()),
                    to_davit_str("application/json"), to_davit_str(status.dump()));
}

}  // namespace

void Recording::note(std::string_view line) {
  const std::scoped_lock lock(mutex);
  last_activity = SweepClock::now();
  const auto elapsed = std::chrono::floor<std::chrono::milliseconds>(last_activity - began);
  lines.push_back(concat(elapsed.count(), " ms: ", line));
  changed.notify_all();
}

struct FaultProxy::Call {
  davit_test_exchange* exchange;
  std::string method;
  std::string path;
  bool is_watch;
  ApiPath parts;
  bool recorded;

  [[nodiscard]] std::string target() const {
    return concat(method == "GET" ? "watch" : lower_case(method), ":", parts.plural,
                  parts.subresource.empty() ? "" : "/", parts.subresource);
  }
  [[nodiscard]] std::string line(std::string_view outcome) const {
    return concat(is_watch ? "WATCH" : method, " ", path, " -> ", outcome);
  }
};

FaultProxy::FaultProxy(ControlPlane& cluster, Recording& recording, Options options)
    : cluster_(cluster), recording_(recording), options_(std::move(options)) {
  const auto on_request = [](void* context, davit_test_exchange* exchange, davit_str method, davit_str path,
                             std::uint32_t is_watch) {
    auto& self = *static_cast<FaultProxy*>(context);
    const ApiPath parts = parse_api_path({path.ptr, path.len});
    try {
      self.serve({exchange,
                  {method.ptr, method.len},
                  {path.ptr, path.len},
                  is_watch != 0,
                  parts,
                  !is_for_the_host_itself(parts, self.options_.host_ns)});
    } catch (const std::exception& error) {
      self.recording_.note(concat("the proxy dropped a request: ", error.what()));
    }
  };
  url_ = take(davit_test_start_proxy(to_davit_str(cluster.admin_kubeconfig()), to_davit_str(options_.user),
                                     on_request, this, &proxy_));
}

FaultProxy::~FaultProxy() {
  hold_watches(false);
  davit_test_stop_proxy(proxy_);
}

void FaultProxy::serve(const Call& call) {
  if (call.recorded && (call.is_watch || call.method != "GET") && !call.parts.ns.empty()) {
    const std::scoped_lock lock(recording_.mutex);
    recording_.kinds.emplace(call.parts.api_version, call.parts.plural);
  }
  if (call.is_watch) return serve_watch(call);
  if (call.recorded && call.method != "GET") return serve_write(call);
  forward(call, true);
}

void FaultProxy::serve_write(const Call& call) {
  using enum Fault::Kind;
  const Fault& fault = options_.fault;
  std::unique_lock lock(recording_.mutex);
  const std::size_t number = ++recording_.traffic.writes[call.target()];
  const bool faulty = fault.target == call.target() && fault.number == number;
  lock.unlock();
  if (!faulty) return forward(call, true);

  recording_.note(concat("FAULT ", fault.name(), " at ", call.method, " ", call.path));
  if (fault.kind == KillAfter || fault.kind == LostReply) {
    forward(call, false);
  } else if (fault.kind != KillBefore) {
    refuse(call, fault.kind);
  }
  if (fault.kind == KillBefore || fault.kind == KillAfter) {
    options_.kill();
    cut_watches(true);
  }
  lock.lock();
  recording_.fault_happened = true;
}

void FaultProxy::forward(const Call& call, bool deliver) {
  const Json to_delete = call.recorded && call.method == "DELETE" ? cluster_.get(call.path) : Json();
  try {
    const std::string body = take(davit_test_forward(call.exchange));
    if (!to_delete.is_null() && !is_deleting(to_delete)) {
      const std::scoped_lock lock(recording_.mutex);
      recording_.deleted.emplace(to_delete["metadata"]["uid"].as_string(), to_delete);
    }
    if (call.recorded) recording_.note(call.line("OK"));
    if (deliver) davit_test_answer(call.exchange, 200, to_davit_str("application/json"), to_davit_str(body));
  } catch (const Error& error) {
    if (call.recorded) recording_.note(call.line(error.status()["message"].as_string(error.what())));
    if (deliver && error.code() == Code::Refused) answer_with(call.exchange, error.status());
  }
}

void FaultProxy::refuse(const Call& call, Fault::Kind kind) {
  using enum Fault::Kind;
  const auto status = [&](int code, std::string_view reason) {
    answer_with(call.exchange, {{"code", code}, {"reason", reason}, {"message", "a fault of the sweep"}});
  };
  const auto page = [&](int code) {
    davit_test_answer(call.exchange, code, to_davit_str("text/html"),
                      to_davit_str(concat("<html><body><h1>", code, "</h1></body></html>")));
  };
  if (kind == Conflict) status(409, "Conflict");
  if (kind == ServerError) status(500, "InternalError");
  if (kind == WatchExpired) status(410, "Expired");
  if (kind == ProxyNotFound || kind == WatchNotFound) page(404);
  if (kind == ProxyUnavailable) page(503);
}

void FaultProxy::serve_watch(const Call& call) {
  const std::string target = call.recorded ? call.target() : "";
  const bool faulty = call.recorded && target == options_.fault.target;
  std::unique_lock lock(recording_.mutex);
  if (faulty && std::exchange(owes_refusal_, false)) {
    recording_.fault_happened = true;
    lock.unlock();
    recording_.note(call.line("refused by the fault"));
    return refuse(call, options_.fault.kind);
  }
  lock.unlock();

  try {
    take(davit_test_open_watch(call.exchange));
  } catch (const Error& error) {
    if (call.recorded) recording_.note(call.line(error.what()));
    if (error.code() == Code::Refused) answer_with(call.exchange, error.status());
    return;
  }
  if (call.recorded) recording_.note(call.line("OK"));

  lock.lock();
  if (call.recorded) recording_.traffic.watches.insert(target);
  if (faulty) reopen_by_ = {};
  const auto watch = watches_.insert(watches_.end(), {*this, call.exchange, target});
  lock.unlock();
  const auto before_bytes = [](void* context) {
    auto& one = *static_cast<Watch*>(context);
    if (!one.target.empty()) one.proxy.delay(one);
  };
  davit_test_relay_watch(call.exchange, before_bytes, &*watch);
  lock.lock();
  watches_.erase(watch);
}

void FaultProxy::delay(Watch& watch) {
  std::unique_lock lock(recording_.mutex);
  if (watch.target == options_.fault.target) {
    ++delayed_watches_;
    if (options_.fault.kind == Fault::Kind::LateWatch && SweepClock::now() > watch.flowing_until) {
      recording_.changed.wait_for(lock, watch_lateness, [&] { return watch.cut; });
      watch.flowing_until = SweepClock::now() + late_watch_burst;
    }
    recording_.changed.wait(lock, [&] { return !held_ || watch.cut; });
    --delayed_watches_;
  }
  recording_.last_activity = SweepClock::now();
  recording_.changed.notify_all();
}

std::size_t FaultProxy::cut_watches(bool all) {
  const std::scoped_lock lock(recording_.mutex);
  std::size_t count = 0;
  for (Watch& watch : watches_) {
    if (watch.cut || (!all && watch.target != options_.fault.target)) continue;
    watch.cut = true;
    davit_test_cut(watch.exchange);
    ++count;
  }
  if (!all && count > 0) {
    reopen_by_ = SweepClock::now() + time_to_reopen_a_watch;
    owes_refusal_ = options_.fault.kind != Fault::Kind::CutWatch;
    recording_.fault_happened = !owes_refusal_;
  }
  recording_.changed.notify_all();
  return count;
}

bool FaultProxy::break_watches() {
  recording_.note(concat("FAULT ", options_.fault.name()));
  return cut_watches(false) > 0;
}

void FaultProxy::hold_watches(bool held) {
  const std::scoped_lock lock(recording_.mutex);
  held_ = held;
  recording_.changed.notify_all();
}

bool FaultProxy::has_lagging_watch() const {
  const std::scoped_lock lock(recording_.mutex);
  return SweepClock::now() < reopen_by_ || delayed_watches_ > 0;
}

}  // namespace davit::test::detail
