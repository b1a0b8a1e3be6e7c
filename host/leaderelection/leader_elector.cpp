#include "leaderelection/leader_elector.hpp"

#include "client/owner_ref_setter.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <utility>

namespace davit::leaderelection {
namespace {

bool is_write_conflict(const Error& error) {
  return error.is_conflict() || error.is_already_exists();
}

}  // namespace

LeaderElector::LeaderElector(api::Client& client, Options options, OnLoss on_loss)
    : client_(client),
      options_(std::move(options)),
      on_loss_(std::move(on_loss)),
      lease_(client, lease_resource(), options_.ns, options_.name) {}

void LeaderElector::read_before_start(const os::CancelScope& scope) {
  try {
    const Json lease = read(scope);
    if (is_available(lease)) note_vacancy(lease);
  } catch (const Error& error) {
    log::debug("cannot read the lease yet", {{"error", error.what()}});
  }
}

void LeaderElector::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { run(os::CancelScope(stop)); });
}

bool LeaderElector::wait_until_leading(const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  return scope.wait(changed_, lock, [this] { return state_ == State::Leader; });
}

bool LeaderElector::leading() {
  const std::scoped_lock lock(mutex_);
  return state_ == State::Leader && os::Clock::now() < lead_ends_;
}

os::Instant LeaderElector::vacant_since() {
  const std::scoped_lock lock(mutex_);
  return vacant_since_;
}

LeaderElector::Observation LeaderElector::observation() {
  const std::scoped_lock lock(mutex_);
  return observation_;
}

void LeaderElector::set_annotation(std::string key, std::string value) {
  Annotation wanted(std::move(key), std::move(value));
  const std::scoped_lock lock(mutex_);
  if (wanted == annotation_) return;
  annotation_ = std::move(wanted);
  annotation_has_changed_ = true;
  changed_.notify_all();
}

bool LeaderElector::wait_until_annotated(const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  return scope.wait(changed_, lock, [this] { return written_annotation_ == annotation_; });
}

void LeaderElector::check_still_leader() {
  const std::scoped_lock lock(mutex_);
  if (state_ == State::Lost || (state_ == State::Leader && os::Clock::now() >= lead_ends_)) {
    throw Error(Code::Cancelled, "this host is no longer the leader");
  }
}

void LeaderElector::run(const os::CancelScope& scope) {
  os::name_thread("elector");
  log::info("competing for the lease", {{"lease", title()}, {"identity", options_.identity}});
  if (acquire(scope)) keep_renewing(scope);
}

bool LeaderElector::acquire(const os::CancelScope& scope) {
  do {
    try {
      const Json lease = read(scope);
      if (try_acquire_or_renew(lease, scope)) {
        log::info("became the leader", {{"lease", title()}});
        return true;
      }
      note_problem(options_.borrowed && lease.is_null()
                       ? concat("the Lease ", title(), " does not exist, and davit never creates it")
                       : "");
    } catch (const Error& error) {
      if (!scope.ended() && !is_write_conflict(error)) note_problem(error.what());
    }
  } while (scope.sleep(os::jittered(options_.retry_period, 1.2)));
  return false;
}

void LeaderElector::keep_renewing(const os::CancelScope& scope) {
  std::string why = "the lease was not renewed in time";
  while (true) {
    // Only this thread changes `lead_ends_`, so it may read it without the lock.
    const os::CancelScope term(scope.stop_token(), lead_ends_);
    if (!wait_for_next_renewal(term)) break;
    try {
      if (try_acquire_or_renew(read(term), term)) continue;
      const std::string holder = observation().holder;
      why = holder.empty() ? "the lease was deleted or cleared" : concat("the lease is now held by ", holder);
      break;
    } catch (const Error& error) {
      if (!scope.ended())
        log::warning("cannot renew the lease", {{"lease", title()}, {"error", error.what()}});
    }
  }
  if (scope.ended()) return;
  {
    const std::scoped_lock lock(mutex_);
    state_ = State::Lost;
  }
  on_loss_(why);
}

// Returns false if the term ends first.
bool LeaderElector::wait_for_next_renewal(const os::CancelScope& term) {
  std::unique_lock lock(mutex_);
  term.within(options_.retry_period).wait(changed_, lock, [this] { return annotation_has_changed_; });
  annotation_has_changed_ = false;
  return !term.ended();
}

// Acquires or renews the Lease that has just been read. Returns false if it is not available.
bool LeaderElector::try_acquire_or_renew(Json lease, const os::CancelScope& scope) {
  if (!is_available(lease)) return false;
  note_vacancy(lease);

  lease = with_this_holder(std::move(lease));
  if (!options_.borrowed) {
    client::OwnerRefSetter(client_, options_.name, options_.owned_by_role)
        .mark(lease, scope.within(request_timeout()));
  }

  std::unique_lock lock(mutex_);
  const Annotation sent_annotation = annotation_;
  annotation_has_changed_ = false;
  if (written_annotation_ != sent_annotation) written_annotation_.reset();
  lock.unlock();
  if (!sent_annotation.first.empty()) annotate(lease, sent_annotation.first, sent_annotation.second);

  // Other candidates time the Lease from when they see this write, so the time before sending it is a safe
  // start.
  const os::Instant sent = os::Clock::now();
  has_written_ = true;
  write(lease, scope);

  lock.lock();
  written_annotation_ = sent_annotation;
  state_ = State::Leader;
  observation_ = {.holder = options_.identity};
  lead_ends_ = sent + options_.renew_deadline;
  changed_.notify_all();
  return true;
}

void LeaderElector::note_vacancy(const Json& lease) {
  const std::string_view version = lease["metadata"]["resourceVersion"].as_string();
  const std::scoped_lock lock(mutex_);
  if (state_ != State::Candidate || vacant_version_ == version) return;
  vacant_version_ = version;
  vacant_since_ = os::Clock::now();
}

// Takes the Lease as it has just been read, and returns whether this elector may write itself in as its
// holder.
bool LeaderElector::is_available(const Json& lease) {
  const std::string_view holder = lease["spec"]["holderIdentity"].as_string();
  const bool is_ours = holder == options_.identity;
  if (!holder.empty() && !is_ours && observer_.holder() != holder) {
    log::info(options_.borrowed ? "another process holds the lease" : "another replica is the leader",
              {{"lease", title()}, {"holder", holder}});
  }
  observer_.observe(lease);

  const std::scoped_lock lock(mutex_);
  observation_.holder = holder;
  // client-go creates a missing Lease and leads at once, and another program may have held a Lease that is
  // now free. So a borrowed Lease is renewed only if it still names this holder.
  if (options_.borrowed && (lease.is_null() || (state_ == State::Leader && !is_ours))) return false;
  return !observer_.is_held() || observer_.holder() == options_.identity;
}

void LeaderElector::note_problem(std::string problem) {
  const std::scoped_lock lock(mutex_);
  if (!problem.empty() && problem != observation_.problem)
    log::warning("cannot acquire the lease; still trying", {{"lease", title()}, {"error", problem}});
  observation_.problem = std::move(problem);
}

std::string LeaderElector::title() const {
  return concat(options_.ns, "/", options_.name);
}

Json LeaderElector::with_this_holder(Json lease) const {
  const bool is_new = lease.is_null();
  if (is_new) lease = lease_.blank();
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

void LeaderElector::release(const os::CancelScope& scope) {
  thread_ = {};
  {
    const std::scoped_lock lock(mutex_);
    if (state_ == State::Lost) return;
    state_ = State::Released;
  }
  // A write that was cancelled in flight may still have acquired the Lease.
  while (has_written_) {
    try {
      Json lease = read(scope);
      if (lease["spec"]["holderIdentity"] != options_.identity) return;
      lease.edit("spec").set("holderIdentity", "").set("leaseDurationSeconds", 1);
      write(lease, scope);
      log::info("released the lease", {{"lease", title()}});
      return;
    } catch (const Error& error) {
      if (error.is_conflict()) continue;
      log::warning("cannot release the lease, so it will expire",
                   {{"lease", title()}, {"error", error.what()}});
      return;
    }
  }
}

os::Duration LeaderElector::request_timeout() const {
  return std::max<os::Duration>(std::chrono::seconds(1), options_.renew_deadline / 2);
}

// Returns the Lease, or null if it does not exist.
Json LeaderElector::read(const os::CancelScope& scope) {
  return lease_.read(scope.within(request_timeout()));
}

void LeaderElector::write(const Json& lease, const os::CancelScope& scope) {
  lease_.save(lease, scope.within(request_timeout()));
}

}  // namespace davit::leaderelection
