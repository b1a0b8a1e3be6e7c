#include "certs/steward.hpp"

#include "api/identity.hpp"
#include "certs/certificate_source.hpp"
#include "os/backoff.hpp"
#include "os/threads.hpp"
#include "registration/signpost.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace davit::certs {
namespace {

using namespace std::chrono_literals;

// How long the first certificate waits for a sight of what is registered.
constexpr os::Duration first_look = 2s;

// Another controller may undo each of our writes, and that must not become a tight loop.
constexpr os::Backoff::Policy pace_of_writes{.first = 10ms, .longest = 4s, .reset_after = 10s};

// Returns false, having logged why, if the work fails.
template <class Work>
bool attempt(std::string_view failure, std::string_view title, const os::CancelScope& scope,
             const Work& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    const bool another_replica_won = error.is_conflict() || error.is_already_exists();
    // A watch that cannot list says so itself.
    if (scope.ended() || another_replica_won || error.code() == Code::NotSynced) return false;
    log::warning(failure, {{"object", title}, {"error", error.what()}});
  } catch (const std::exception& error) {
    log::error(failure, {{"object", title}, {"error", error.what()}});
  }
  return false;
}

// A host with no webhooks usually has no rights over them, and nothing to remove.
void remove_leftover(const client::NamedObject& configuration, const registration::Claim& claim,
                     const registration::Options& options, const os::CancelScope& scope) {
  os::Backoff backoff(options.timing.retry);
  do {
    try {
      const Json live = configuration.read(scope);
      if (api::belongs_to_host(live, configuration.name()) && !claim.is_beaten_on(live)) {
        registration::withdraw(configuration, live, claim, scope);
      }
      return;
    } catch (const Error& error) {
      if (error.http_code() == 403 || error.is_not_found()) return;
      log::debug("cannot look for leftover webhooks",
                 {{"object", configuration.title()}, {"error", error.what()}});
    }
  } while (scope.sleep(backoff.after_failure(os::Clock::now())));
}

}  // namespace

class Steward::Impl {
 public:
  Impl(api::Client& client, cache::Registry& caches, const client::Ownership& ownership,
       telemetry::Metrics& metrics, webhook::Registration registration, registration::Options options,
       Serve serve)
      : around_{client, caches, ownership, std::move(registration), std::move(options), [this] { wake(); }},
        serve_(std::move(serve)),
        claim_(around_.registration, now()) {
    if (around_.registration.empty()) {
      if (around_.options.registers) start(&Impl::remove_leftovers);
      return;
    }
    const auto offer = [this](const net::KeyPair& pair) { put_into_service(pair); };
    source_ = around_.options.cert_dir.empty() ? make_secret_source(around_, offer)
                                               : make_file_source(around_, metrics, offer);
    if (around_.options.registers) signposts_ = registration::Signpost::all_of(around_);
    start(&Impl::run);
  }

  [[nodiscard]] bool ready() const { return around_.options.clock() < expiry_.load(); }

 private:
  struct Outcome {
    bool failed = false;
    bool wrote = false;
    os::Instant again = os::Instant::max();
  };

  void start(void (Impl::*work)(const os::CancelScope&)) {
    thread_ = std::jthread([this, work](const std::stop_token& stop) {
      os::name_thread("certificates");
      (this->*work)(os::CancelScope(stop));
    });
  }

  void wake() {
    const std::scoped_lock lock(mutex_);
    woken_ = true;
    wakeup_.notify_one();
  }

  void put_into_service(const net::KeyPair& pair) {
    const Time until = net::inspect_certificates(pair.certificate).front().validity.until;
    serve_(pair.certificate, pair.key);
    expiry_ = until;
    log::write(ready() ? log::Level::Info : log::Level::Warning,
               ready() ? "serving a webhook certificate" : "the webhook certificate has expired",
               {{{"expires", format_time(until)}}});
  }

  void remove_leftovers(const os::CancelScope& scope) {
    for (const bool mutating : {true, false}) {
      remove_leftover(client::NamedObject::configuration(around_.client, around_.registration.host, mutating),
                      claim_, around_.options, scope);
    }
  }

  void run(const os::CancelScope& scope) {
    os::Backoff retry(around_.options.timing.retry);
    os::Backoff pace(pace_of_writes);
    for (os::Duration patience = first_look; !scope.ended(); patience = {}) {
      Outcome outcome;
      const registration::Published published = look(scope.within(patience));
      refresh_certificate(published, outcome, scope);
      if (const auto authorities = source_->authorities(); authorities && ready())
        tend(*authorities, outcome, scope);

      const os::Instant now = os::Clock::now();
      if (outcome.failed) outcome.again = std::min(outcome.again, now + retry.after_failure(now));
      if (outcome.wrote) scope.sleep(pace.after_failure(now));
      std::unique_lock lock(mutex_);
      os::CancelScope(scope.stop_token(), outcome.again).wait(wakeup_, lock, [this] { return woken_; });
      woken_ = false;
    }
  }

  registration::Published look(const os::CancelScope& scope) {
    registration::Published published;
    for (const auto& signpost : signposts_) {
      if (!attempt("cannot read what is registered", signpost->object().title(), {},
                   [&] { signpost->look(published, scope); })) {
        published.complete = false;
      }
    }
    return published;
  }

  void refresh_certificate(const registration::Published& published, Outcome& outcome,
                           const os::CancelScope& scope) {
    outcome.failed = !attempt("cannot keep the webhook certificate; still trying",
                              webhook::secret_name(around_.registration), scope,
                              [&] { outcome.again = os::Clock::now() + source_->refresh(published, scope); });
  }

  void tend(const registration::Bundle& authorities, Outcome& outcome, const os::CancelScope& scope) {
    registration::Signpost::Round round{
        .claim = claim_,
        .authorities = authorities,
        .outranked =
            std::ranges::any_of(signposts_, [&](const auto& each) { return each->is_outranked(claim_); }),
        .again = outcome.again};
    for (const auto& signpost : signposts_) {
      if (!attempt("cannot register webhooks; still trying", signpost->object().title(), scope,
                   [&] { signpost->tend(round, scope); })) {
        outcome.failed = true;
      }
    }
    outcome.wrote = round.wrote;
    outcome.again = round.again;
  }

  const registration::Surroundings around_;
  const Serve serve_;
  const registration::Claim claim_;
  std::atomic<Time> expiry_{Time()};

  std::mutex mutex_;
  std::condition_variable_any wakeup_;
  bool woken_ = false;

  std::unique_ptr<CertificateSource> source_;
  std::vector<std::unique_ptr<registration::Signpost>> signposts_;
  std::jthread thread_;
};

Steward::Steward(api::Client& client, cache::Registry& caches, const client::Ownership& ownership,
                 telemetry::Metrics& metrics, webhook::Registration registration,
                 registration::Options options, Serve serve)
    : impl_(std::make_unique<Impl>(client, caches, ownership, metrics, std::move(registration),
                                   std::move(options), std::move(serve))) {}

Steward::~Steward() = default;

bool Steward::ready() const {
  return impl_->ready();
}

}  // namespace davit::certs
