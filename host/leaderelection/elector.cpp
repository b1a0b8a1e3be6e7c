#include "leaderelection/elector.hpp"

#include "api/client.hpp"
#include "client/object_client.hpp"
#include "client/ownership.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <utility>

namespace davit::leaderelection {
namespace {

using Verb = client::Operation::Verb;

api::Request lease_request(const client::Operation& operation) {
  return client::to_request({"coordination.k8s.io", "v1", "Lease", "leases"}, operation);
}

bool lost_race(const Error& error) {
  return error.is_conflict() || error.is_already_exists();
}

}  // namespace

Elector::Elector(api::Client& client, Options options, OnLoss on_loss)
    : client_(client), options_(std::move(options)), on_loss_(std::move(on_loss)) {}

void Elector::look_early(const os::CancelScope& scope) {
  try {
    const Json lease = read(scope);
    if (!is_held_by_another(lease["spec"])) note_vacancy(lease);
  } catch (const Error& error) {
    log::debug("cannot read the lease yet", {{"error", error.what()}});
  }
}

void Elector::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { run(os::CancelScope(stop)); });
}

bool Elector::wait_until_leading(const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  return scope.wait(changed_, lock, [this] { return state_ == State::Leader; });
}

bool Elector::leading() {
  const std::scoped_lock lock(mutex_);
  return state_ == State::Leader && os::Clock::now() < lead_ends_;
}

os::Instant Elector::vacant_since() {
  const std::scoped_lock lock(mutex_);
  return vacant_since_;
}

void Elector::check_not_deposed() {
  const std::scoped_lock lock(mutex_);
  if (state_ == State::Deposed || (state_ == State::Leader && os::Clock::now() >= lead_ends_)) {
    throw Error(Code::Cancelled, "this host is no longer the leader");
  }
}

void Elector::run(const os::CancelScope& scope) {
  os::name_thread("elector");
  log::info("competing for the lease",
            {{"lease", concat(options_.ns, "/", options_.name)}, {"identity", options_.identity}});
  if (acquire(scope)) hold(scope);
}

bool Elector::acquire(const os::CancelScope& scope) {
  std::string last_error;
  do {
    try {
      if (try_claim(scope)) {
        log::info("became the leader");
        return true;
      }
      last_error.clear();
    } catch (const Error& error) {
      if (!scope.ended() && !lost_race(error) && std::exchange(last_error, error.what()) != error.what()) {
        log::warning("cannot take the lease; still trying", {{"error", error.what()}});
      }
    }
  } while (scope.sleep(os::jittered(options_.retry_period, 1.2)));
  return false;
}

void Elector::hold(const os::CancelScope& scope) {
  std::string why = "the lease was not renewed in time";
  while (true) {
    // Only this thread changes `lead_ends_`, so it can read it unlocked.
    const os::CancelScope term(scope.stop_token(), lead_ends_);
    if (!term.sleep(options_.retry_period)) break;
    try {
      if (try_claim(term)) continue;
      why = concat("the lease is now held by ", observed_["holderIdentity"].as_string());
      break;
    } catch (const Error& error) {
      if (!scope.ended()) log::warning("cannot renew the lease", {{"error", error.what()}});
    }
  }
  if (scope.ended()) return;
  {
    const std::scoped_lock lock(mutex_);
    state_ = State::Deposed;
  }
  on_loss_(why);
}

// Returns false if another candidate holds the Lease.
bool Elector::try_claim(const os::CancelScope& scope) {
  Json lease = read(scope);
  if (is_held_by_another(lease["spec"])) return false;
  note_vacancy(lease);

  lease = claimed(std::move(lease));
  client::Ownership(client_, options_.name, options_.owned_by_role)
      .mark(lease, scope.within(request_timeout()));

  // Others time the Lease from when they see this write, which cannot be before it is sent.
  const os::Instant sent = os::Clock::now();
  has_written_ = true;
  write(lease, scope);

  const std::scoped_lock lock(mutex_);
  state_ = State::Leader;
  lead_ends_ = sent + options_.renew_deadline;
  changed_.notify_all();
  return true;
}

void Elector::note_vacancy(const Json& lease) {
  const std::string_view version = lease["metadata"]["resourceVersion"].as_string();
  const std::scoped_lock lock(mutex_);
  if (state_ != State::Candidate || vacant_version_ == version) return;
  vacant_version_ = version;
  vacant_since_ = os::Clock::now();
}

// The holder's clock may be anywhere, so its times only show that the record has changed.
bool Elector::is_held_by_another(const Json& spec) {
  const os::Instant now = os::Clock::now();
  const std::string_view holder = spec["holderIdentity"].as_string();
  if (spec != observed_) {
    if (!holder.empty() && holder != options_.identity && observed_["holderIdentity"] != holder) {
      log::info("another host leads", {{"holder", holder}});
    }
    // A Lease that was deleted under its holder is not free before the holder can have noticed.
    if (!spec.is_null()) {
      observed_ = spec;
      observed_at_ = now;
    }
  }
  const std::string_view known = observed_["holderIdentity"].as_string();
  if (known.empty() || known == options_.identity) return false;
  return now - observed_at_ < std::chrono::seconds(observed_["leaseDurationSeconds"].as_int());
}

Json Elector::claimed(Json lease) const {
  const bool is_new = lease.is_null();
  if (is_new) {
    lease = {{"apiVersion", "coordination.k8s.io/v1"},
             {"kind", "Lease"},
             {"metadata", {{"namespace", options_.ns}, {"name", options_.name}}}};
  }
  const std::string time = format_micro_time(now());
  Json& spec = lease.edit("spec");
  if (spec["holderIdentity"] != options_.identity) {
    spec.set("holderIdentity", options_.identity)
        .set("acquireTime", time)
        .set("leaseTransitions", is_new ? 0 : spec["leaseTransitions"].as_int() + 1);
  }
  spec.set("renewTime", time)
      .set("leaseDurationSeconds", std::chrono::ceil<std::chrono::seconds>(options_.lease_duration).count());
  return lease;
}

void Elector::release(const os::CancelScope& scope) {
  thread_ = {};
  {
    const std::scoped_lock lock(mutex_);
    if (state_ == State::Deposed) return;
    state_ = State::Retired;
  }
  // A claim that was cancelled in flight may have won all the same.
  while (has_written_) {
    try {
      Json lease = read(scope);
      if (lease["spec"]["holderIdentity"] != options_.identity) return;
      lease.edit("spec").set("holderIdentity", "").set("leaseDurationSeconds", 1);
      write(lease, scope);
      log::info("released the lease");
      return;
    } catch (const Error& error) {
      if (error.is_conflict()) continue;
      log::warning("cannot release the lease, so it will expire", {{"error", error.what()}});
      return;
    }
  }
}

os::Duration Elector::request_timeout() const {
  return std::max<os::Duration>(std::chrono::seconds(1), options_.renew_deadline / 2);
}

// Null if there is none.
Json Elector::read(const os::CancelScope& scope) {
  try {
    const api::Request request = lease_request({.ns = options_.ns, .name = options_.name});
    return Json::parse(client_.send(request, scope.within(request_timeout())));
  } catch (const Error& error) {
    if (!error.is_not_found()) throw;
    return {};
  }
}

void Elector::write(const Json& lease, const os::CancelScope& scope) {
  const Verb verb = lease["metadata"].contains("resourceVersion") ? Verb::Update : Verb::Create;
  client_.send(lease_request({.verb = verb, .ns = options_.ns, .name = options_.name, .body = lease.dump()}),
               scope.within(request_timeout()));
}

}  // namespace davit::leaderelection
