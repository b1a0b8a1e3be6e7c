#include "registration/signpost.hpp"

#include "telemetry/log.hpp"

#include <davit/base64.hpp>
#include <davit/error.hpp>

#include <algorithm>
#include <utility>

namespace davit::registration {

Signpost::Signpost(const Surroundings& surroundings, client::NamedObject object,
                   std::vector<std::string> keep)
    : around_(surroundings),
      object_(std::move(object)),
      challenge_(around_.options.timing.challenge),
      watch_(object_.watch(around_.caches, std::move(keep),
                           [this](const cache::Change& change) { note(change); })) {}

void Signpost::note(const cache::Change& change) {
  {
    const std::scoped_lock lock(mutex_);
    latest_ = {change.after, change.after ? nullptr : change.before, os::Clock::now()};
  }
  around_.wake();
}

void Signpost::look(Published& published, const os::CancelScope& scope) {
  synced_ = watch_.informer->wait_until_synced(scope);
  {
    const std::scoped_lock lock(mutex_);
    seen_ = latest_;
  }
  live_ = seen_.present ? Json::parse(seen_.present->text()) : Json();
  published.complete = published.complete && synced_;
  if (!is_ours(live_)) return;
  for (const std::string& text : bundle_texts()) published.bundles.emplace_back(text);
}

bool Signpost::is_outranked(const Claim& claim) const {
  return is_ours(live_) && claim.is_beaten_on(live_);
}

void Signpost::tend(Round& round, const os::CancelScope& scope) {
  if (!synced_) throw Error(Code::NotSynced, "it has not been listed yet");
  const std::string problem = obstacle(live_);
  if (std::exchange(last_obstacle_, problem) != problem && !problem.empty()) {
    log::warning("not registering webhooks", {{"object", object_.title()}, {"reason", problem}});
  }
  if (!problem.empty()) return;

  Json wanted = live_.is_null() ? object_.blank() : live_;
  if (!yields(wanted, round)) {
    const bool should_exist = fill(wanted);
    if (live_.is_null() && !(should_exist && may_create(round))) return;
    if (!should_exist) {
      if (!is_ours(live_)) return;
      withdraw(object_, live_, round.claim, scope);
      round.wrote = true;
      return;
    }
    round.claim.stamp(wanted);
  }
  if (const std::string bundle = choose_bundle(round); !bundle.empty()) {
    for (Json* config : client_configs(wanted)) config->set("caBundle", encode_base64(bundle));
  }
  if (wanted == live_) return;
  write(live_, std::move(wanted), scope);
  round.wrote = true;
  log::write(yielding_ ? log::Level::Debug : log::Level::Info, "registered webhooks",
             {{{"object", object_.title()}}});
}

// One for each webhook.
std::vector<std::string> Signpost::bundle_texts() const {
  Json copy = live_;
  std::vector<std::string> texts;
  for (const Json* config : client_configs(copy))
    texts.push_back(decode_base64((*config)["caBundle"].as_string()));
  return texts;
}

// Replicas learn of a new authority at different times. If each published only its own, they would take
// turns in locking each other out; so each adds what it lacks, and removes the rest only after a while.
std::string Signpost::choose_bundle(Round& round) {
  const std::vector<std::string> texts = bundle_texts();
  if (round.authorities.empty()) {
    const auto injected = std::ranges::find_if_not(texts, &std::string::empty);
    return injected == texts.end() ? "" : *injected;
  }
  Bundle all = round.authorities;
  if (is_ours(live_)) {
    for (const std::string& text : texts) all.add(Bundle(text));
  }
  const os::Instant now = os::Clock::now();
  const os::Instant until = strangers_since_.value_or(now) + around_.options.timing.linger;
  if (all == round.authorities || now >= until) {
    strangers_since_.reset();
    return round.authorities.pem();
  }
  strangers_since_ = strangers_since_.value_or(now);
  round.again = std::min(round.again, until);
  return all.pem();
}

// Whether to leave the content to a later process. That may add a challenge to `wanted`.
bool Signpost::yields(Json& wanted, Round& round) {
  const bool was_yielding = std::exchange(yielding_, false);
  if (!is_outranked(round.claim)) {
    challenge_.drop();
    return false;
  }
  if (challenge_.press(wanted, os::Clock::now())) {
    log::info("taking over from a later process that has gone", {{"object", object_.title()}});
    return false;
  }
  if (!was_yielding)
    log::info("leaving the webhooks to a process that started later", {{"object", object_.title()}});
  if (wanted == live_) round.again = std::min(round.again, challenge_.due());
  yielding_ = true;
  return true;
}

bool Signpost::may_create(Round& round) const {
  if (round.outranked) return false;
  const Json departed = seen_.departed ? Json::parse(seen_.departed->text()) : Json();
  if (!round.claim.is_beaten_on(departed)) return true;
  // The later process either removed it, having emptied it first, or is about to restore it.
  const StewardTiming& timing = around_.options.timing;
  const os::Instant until =
      seen_.at + (departed["webhooks"].empty() ? timing.respect_removal : timing.challenge);
  if (os::Clock::now() >= until) return true;
  round.again = std::min(round.again, until);
  return false;
}

void withdraw(const client::NamedObject& configuration, Json live, const Claim& claim,
              const os::CancelScope& scope) {
  // A watch reports the last state of what is deleted, so this is how the others learn who did it.
  live.erase("webhooks");
  claim.stamp(live);
  configuration.remove(configuration.save(live, scope), scope);
  log::info("removed webhooks that are no longer wanted", {{"object", configuration.title()}});
}

}  // namespace davit::registration
