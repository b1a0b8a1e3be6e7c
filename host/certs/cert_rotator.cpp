#include "certs/cert_rotator.hpp"

#include "api/identity.hpp"
#include "certs/certificate_source.hpp"
#include "os/backoff.hpp"
#include "os/threads.hpp"
#include "registration/ca_bundle_target.hpp"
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

// How long the first reconcile waits for the watches of the webhook configurations to sync.
constexpr os::Duration first_sync_timeout = 2s;

// Another controller may undo each write, and that must not become a hot loop.
constexpr os::Backoff::Policy pace_of_writes{.first = 10ms, .longest = 4s, .reset_after = 10s};

// Runs `work`. If it throws, logs the error and returns false.
template <class Work>
bool attempt(std::string_view failure, std::string_view title, const os::CancelScope& scope,
             const Work& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    const bool another_replica_won = error.is_conflict() || error.is_already_exists();
    // NotSynced is not logged here, because the watch logs its own failure.
    if (scope.ended() || another_replica_won || error.code() == Code::NotSynced) return false;
    log::warning(failure, {{"object", title}, {"error", error.what()}});
  } catch (const std::exception& error) {
    log::error(failure, {{"object", title}, {"error", error.what()}});
  }
  return false;
}

// Deletes a webhook configuration that an earlier run left. A 403 is ignored, because a host with no webhooks
// usually has no RBAC permissions for them and nothing to delete.
void remove_leftover(const client::NamedObject& configuration, const registration::WriterMark& writer_mark,
                     const registration::Options& options, const os::CancelScope& scope) {
  os::Backoff backoff(options.timing.retry);
  do {
    try {
      const Json live = configuration.read(scope);
      if (api::belongs_to_host(live, configuration.name()) && !writer_mark.has_newer_writer(live)) {
        registration::delete_configuration(configuration, live, writer_mark, scope);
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

class CertRotator::Impl {
 public:
  Impl(api::Client& client, cache::InformerFactory& caches, const client::OwnerRefSetter& owner_setter,
       telemetry::Metrics& metrics, webhook::WebhookSet webhook_set, registration::Options options,
       Serve serve)
      : deps_{client,
              caches,
              owner_setter,
              std::move(webhook_set),
              std::move(options),
              [this] { trigger(); }},
        serve_(std::move(serve)),
        writer_mark_(deps_.webhook_set, now()) {
    if (deps_.webhook_set.empty()) {
      if (deps_.options.registers) start(&Impl::remove_leftovers);
      return;
    }
    const auto install = [this](const net::KeyPair& pair) { start_serving(pair); };
    source_ = deps_.options.cert_dir.empty() ? make_secret_source(deps_, install)
                                             : make_file_source(deps_, metrics, install);
    if (deps_.options.registers) targets_ = registration::CABundleTarget::all_of(deps_);
    start(&Impl::run);
  }

  [[nodiscard]] bool ready() const { return deps_.options.clock() < expiry_.load(); }

  void trigger() {
    const std::scoped_lock lock(mutex_);
    woken_ = true;
    wakeup_.notify_one();
  }

 private:
  struct Outcome {
    bool failed = false;
    bool wrote = false;
    os::Instant requeue_at = os::Instant::max();
  };

  void start(void (Impl::*work)(const os::CancelScope&)) {
    thread_ = std::jthread([this, work](const std::stop_token& stop) {
      os::name_thread("certificates");
      (this->*work)(os::CancelScope(stop));
    });
  }

  void start_serving(const net::KeyPair& pair) {
    const Time until = net::inspect_certificates(pair.certificate).front().validity.until;
    serve_(pair.certificate, pair.key);
    expiry_ = until;
    log::write(ready() ? log::Level::Info : log::Level::Warning,
               ready() ? "serving a webhook certificate" : "the webhook certificate has expired",
               {{{"expires", format_time(until)}}});
  }

  void remove_leftovers(const os::CancelScope& scope) {
    for (const bool mutating : {true, false}) {
      remove_leftover(client::NamedObject::configuration(deps_.client, deps_.webhook_set.host, mutating),
                      writer_mark_, deps_.options, scope);
    }
  }

  void run(const os::CancelScope& scope) {
    os::Backoff retry(deps_.options.timing.retry);
    os::Backoff pace(pace_of_writes);
    for (os::Duration timeout = first_sync_timeout; !scope.ended(); timeout = {}) {
      Outcome outcome;
      const registration::PublishedBundles published = observe(scope.within(timeout));
      refresh_certificate(published, outcome, scope);
      if (const auto ca_certs = source_->ca_certs(); ca_certs && ready())
        reconcile(*ca_certs, outcome, scope);

      const os::Instant now = os::Clock::now();
      if (outcome.failed) outcome.requeue_at = std::min(outcome.requeue_at, now + retry.after_failure(now));
      if (outcome.wrote) scope.sleep(pace.after_failure(now));
      std::unique_lock lock(mutex_);
      os::CancelScope(scope.stop_token(), outcome.requeue_at).wait(wakeup_, lock, [this] { return woken_; });
      woken_ = false;
    }
  }

  registration::PublishedBundles observe(const os::CancelScope& scope) {
    registration::PublishedBundles published;
    for (const auto& target : targets_) {
      if (!attempt("cannot read a webhook configuration", target->object().title(), {},
                   [&] { target->observe(published, scope); })) {
        published.complete = false;
      }
    }
    return published;
  }

  void refresh_certificate(const registration::PublishedBundles& published, Outcome& outcome,
                           const os::CancelScope& scope) {
    outcome.failed = !attempt(
        "cannot update the webhook certificate; still trying", webhook::secret_name(deps_.webhook_set), scope,
        [&] { outcome.requeue_at = os::Clock::now() + source_->refresh(published, scope); });
  }

  void reconcile(const registration::CABundle& ca_certs, Outcome& outcome, const os::CancelScope& scope) {
    registration::CABundleTarget::ReconcileState state{
        .writer_mark = writer_mark_,
        .ca_certs = ca_certs,
        .any_has_newer_writer = std::ranges::any_of(
            targets_, [&](const auto& each) { return each->has_newer_writer(writer_mark_); }),
        .requeue_at = outcome.requeue_at};
    for (const auto& target : targets_) {
      if (!attempt("cannot register webhooks; still trying", target->object().title(), scope,
                   [&] { target->reconcile(state, scope); })) {
        outcome.failed = true;
      }
    }
    outcome.wrote = state.wrote;
    outcome.requeue_at = state.requeue_at;
  }

  const registration::RotatorDeps deps_;
  const Serve serve_;
  const registration::WriterMark writer_mark_;
  std::atomic<Time> expiry_{Time()};

  std::mutex mutex_;
  std::condition_variable_any wakeup_;
  bool woken_ = false;

  std::unique_ptr<CertificateSource> source_;
  std::vector<std::unique_ptr<registration::CABundleTarget>> targets_;
  std::jthread thread_;
};

CertRotator::CertRotator(api::Client& client, cache::InformerFactory& caches,
                         const client::OwnerRefSetter& owner_setter, telemetry::Metrics& metrics,
                         webhook::WebhookSet webhook_set, registration::Options options, Serve serve)
    : impl_(std::make_unique<Impl>(client, caches, owner_setter, metrics, std::move(webhook_set),
                                   std::move(options), std::move(serve))) {}

CertRotator::~CertRotator() = default;

bool CertRotator::ready() const {
  return impl_->ready();
}

void CertRotator::resume() {
  impl_->trigger();
}

}  // namespace davit::certs
