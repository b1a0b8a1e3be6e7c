#include "registration/ca_bundle_target.hpp"

#include "telemetry/log.hpp"

#include <davit/base64.hpp>
#include <davit/error.hpp>

#include <algorithm>
#include <utility>

namespace davit::registration {

CABundleTarget::CABundleTarget(const RotatorDeps& deps, client::NamedObject object,
                               std::vector<std::string> keep)
    : deps_(deps),
      object_(std::move(object)),
      liveness_check_(deps_.options.timing.challenge_timeout),
      watch_(object_.watch(deps_.caches, std::move(keep),
                           [this](const cache::Change& change) { on_change(change); })) {}

void CABundleTarget::on_change(const cache::Change& change) {
  {
    const std::scoped_lock lock(mutex_);
    last_event_ = {
        .present = change.after, .deleted = change.after ? nullptr : change.before, .at = os::Clock::now()};
  }
  deps_.trigger();
}

void CABundleTarget::observe(PublishedBundles& published, const os::CancelScope& scope) {
  synced_ = watch_.informer->wait_until_synced(scope);
  {
    const std::scoped_lock lock(mutex_);
    snapshot_ = last_event_;
  }
  current_ = snapshot_.present ? Json::parse(snapshot_.present->text()) : Json();
  published.complete = published.complete && synced_;
  if (!is_ours(current_)) return;
  for (const std::string& text : bundle_texts()) published.bundles.emplace_back(text);
}

bool CABundleTarget::has_newer_writer(const WriterMark& writer_mark) const {
  return is_ours(current_) && writer_mark.has_newer_writer(current_);
}

void CABundleTarget::reconcile(ReconcileState& state, const os::CancelScope& scope) {
  if (awaits_lease()) return;
  if (!synced_) throw Error(Code::NotSynced, "its watch has not synced yet");
  const std::string problem = reason_to_skip(current_, state.writer_mark);
  if (std::exchange(last_skip_reason_, problem) != problem && !problem.empty()) {
    log::warning("not registering webhooks", {{"object", object_.title()}, {"reason", problem}});
  }
  if (!problem.empty()) return;

  Json desired = current_.is_null() ? object_.blank() : current_;
  if (!defers_to_newer_writer(desired, state)) {
    const bool should_exist = set_content(desired, state.writer_mark);
    if (current_.is_null() && !(should_exist && may_create(state))) return;
    if (!should_exist) {
      if (!is_ours(current_)) return;
      delete_configuration(object_, current_, state.writer_mark, scope);
      state.wrote = true;
      return;
    }
    state.writer_mark.stamp(desired);
  }
  if (const std::string bundle = choose_bundle(state); !bundle.empty()) {
    for (Json* config : client_configs(desired)) config->set("caBundle", encode_base64(bundle));
  }
  if (desired == current_) return;
  write(current_, std::move(desired), scope);
  state.wrote = true;
  log::write(deferring_ ? log::Level::Debug : log::Level::Info, "updated the registration of webhooks",
             {{{"object", object_.title()}}});
}

// Returns the `caBundle` of each webhook in the object.
std::vector<std::string> CABundleTarget::bundle_texts() const {
  Json copy = current_;
  std::vector<std::string> texts;
  for (const Json* config : client_configs(copy))
    texts.push_back(decode_base64((*config)["caBundle"].as_string()));
  return texts;
}

// Returns the `caBundle` to write. Replicas learn of a new CA at different times, and if each wrote only the
// CAs that it knows, they would lock each other out. So a replica adds its own CAs at once, and removes
// unknown ones only after `unknown_ca_grace`.
std::string CABundleTarget::choose_bundle(ReconcileState& state) {
  const std::vector<std::string> texts = bundle_texts();
  if (state.ca_certs.empty()) {
    // This host has no CA of its own, so it keeps the bundle that another tool has injected.
    const auto injected = std::ranges::find_if_not(texts, &std::string::empty);
    return injected == texts.end() ? "" : *injected;
  }
  CABundle all = state.ca_certs;
  if (is_ours(current_)) {
    for (const std::string& text : texts) all.add(CABundle(text));
  }
  const os::Instant now = os::Clock::now();
  const os::Instant until = unknown_cas_since_.value_or(now) + deps_.options.timing.unknown_ca_grace;
  if (all == state.ca_certs || now >= until) {
    unknown_cas_since_.reset();
    return state.ca_certs.pem();
  }
  unknown_cas_since_ = unknown_cas_since_.value_or(now);
  state.requeue_at = std::min(state.requeue_at, until);
  return all.pem();
}

// Returns whether to leave the object's content to a newer process, which is a replica that started later
// and wants other webhooks. It may add a liveness challenge to
// `desired`.
bool CABundleTarget::defers_to_newer_writer(Json& desired, ReconcileState& state) {
  const bool was_deferring = std::exchange(deferring_, false);
  if (!has_newer_writer(state.writer_mark)) {
    liveness_check_.reset();
    return false;
  }
  if (liveness_check_.probe(desired, os::Clock::now()) == WriterLivenessCheck::Writer::Gone) {
    log::info("taking over the webhooks from a newer process that no longer runs",
              {{"object", object_.title()}});
    return false;
  }
  if (!was_deferring)
    log::info("leaving the webhooks to a process that started later", {{"object", object_.title()}});
  if (desired == current_) state.requeue_at = std::min(state.requeue_at, liveness_check_.due());
  deferring_ = true;
  return true;
}

bool CABundleTarget::may_create(ReconcileState& state) const {
  if (state.any_has_newer_writer) return false;
  const Json deleted = snapshot_.deleted ? Json::parse(snapshot_.deleted->text()) : Json();
  if (!state.writer_mark.has_newer_writer(deleted)) return true;
  // An object with no webhooks was deleted on purpose by the newer process: see `delete_configuration`.
  // Otherwise someone else deleted it, and the newer process gets some time to create it again.
  const RotatorTiming& timing = deps_.options.timing;
  const os::Instant until =
      snapshot_.at + (deleted["webhooks"].empty() ? timing.recreate_delay : timing.challenge_timeout);
  if (os::Clock::now() >= until) return true;
  state.requeue_at = std::min(state.requeue_at, until);
  return false;
}

void delete_configuration(const client::NamedObject& configuration, Json live, const WriterMark& writer_mark,
                          const os::CancelScope& scope) {
  // A watch reports the last state of a deleted object, so marking it first tells other processes who deleted
  // it.
  live.erase("webhooks");
  live.edit("metadata").edit("annotations").erase(webhook::plugins_annotation);
  writer_mark.stamp(live);
  configuration.remove(configuration.save(live, scope), scope);
  log::info("removed webhooks that are no longer wanted", {{"object", configuration.title()}});
}

}  // namespace davit::registration
