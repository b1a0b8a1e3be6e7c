#include "crds/crd_installer.hpp"

#include "api/identity.hpp"
#include "cache/informer_factory.hpp"
#include "crds/crd_requests.hpp"
#include "crds/crd_versions.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <boost/crc.hpp>

#include <algorithm>
#include <utility>

namespace davit::crds {
namespace {

// If a CRD that this host left to a newer host is deleted, the newer host gets this long to create it again.
constexpr auto time_for_the_newer_host = std::chrono::seconds(5);

std::string checksum(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return concat(text.size(), "-", crc.checksum());
}

// Returns whether another replica, which started at about the same time as this one, has just updated the
// CRD.
bool was_just_updated(const Json& crd) {
  const auto mark = CrdMark::read(crd);
  return mark && mark->generation > 1 && mark->loaded > format_micro_time(now() - std::chrono::seconds(30));
}

// Copies the live conversion settings into `crd`, since the registration of webhooks maintains those. Without
// the injected caBundle, every conversion would fail until it was injected again.
void keep_conversion(Json& crd, const Json& existing, bool is_repair) {
  const Json& conversion = existing["spec"]["conversion"];
  if (conversion["webhook"].is_null() || crd["spec"]["conversion"]["webhook"].is_null()) return;
  Json& wanted = crd.edit("spec").edit("conversion");
  if (is_repair) wanted = conversion;
  if (const Json& bundle = conversion["webhook"]["clientConfig"]["caBundle"]; !bundle.is_null())
    wanted.edit("webhook").edit("clientConfig").set("caBundle", bundle);
}

}  // namespace

CrdInstaller::CrdInstaller(api::Client& client, cache::InformerFactory& caches, Options options)
    : client_(client), caches_(caches), options_(std::move(options)) {}

void CrdInstaller::install(std::vector<WantedCrd> crds, const OnUnservedVersion& on_unserved_version) {
  {
    const std::scoped_lock lock(mutex_);
    auto earlier = std::exchange(entries_, {});
    for (WantedCrd& crd : crds) {
      std::shared_ptr<Entry> entry = earlier[crd.name];
      if (!entry || entry->json != crd.json || entry->lease != crd.lease ||
          entry->mark.plugin_version != crd.plugin_version) {
        const CrdMark mark{checksum(crd.json), crd.plugin_version, format_micro_time(now())};
        entry = std::make_shared<Entry>(Entry{std::move(crd.json), crd.lease, mark, on_unserved_version});
      }
      entry->instance = crd.instance;
      entries_.emplace(crd.name, std::move(entry));
    }
    changed_.notify_all();
  }
  if (crds.empty()) return stop();
  if (thread_.joinable()) return;
  thread_ = std::jthread([this](const std::stop_token& stop) { run(os::CancelScope(stop)); });
  if (!options_.writes) return;
  const Json labels = api::host_labels(options_.host);
  informer_ = caches_.acquire({.api_version = "apiextensions.k8s.io/v1",
                               .kind = "CustomResourceDefinition",
                               .labels = concat(labels.members().front().key, "=", options_.host),
                               .metadata_only = true});
  subscription_ = informer_->subscribe(std::bind_front(&CrdInstaller::on_change, this));
}

void CrdInstaller::stop() {
  thread_ = {};
  subscription_ = {};
  informer_ = nullptr;
}

void CrdInstaller::resume() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (!entry->lease.empty()) entry->due = std::min(entry->due, os::Clock::now());
  }
  changed_.notify_all();
}

void CrdInstaller::check(const std::vector<WantedCrd>& crds, const os::CancelScope& scope) {
  for (const WantedCrd& crd : crds) {
    {
      const std::scoped_lock lock(mutex_);
      if (const auto known = entries_.find(crd.name);
          known != entries_.end() && known->second->json == crd.json)
        continue;
    }
    try {
      const std::string why =
          version_problem(Json::parse(crd.json), read_crd_briefly(client_, crd.name, scope));
      if (!why.empty()) throw Error(Code::Invalid, why);
    } catch (const Error& error) {
      if (error.http_code() != 403) throw;
    }
  }
}

// Returns why the plugin cannot run with the versions of the existing CRD, or an empty string.
std::string CrdInstaller::version_problem(const Json& crd, const Json& existing) const {
  const bool may_update = options_.writes && api::belongs_to_host(existing, options_.host);
  const std::string why = may_update ? "" : unserved_plugin_version(crd, existing);
  return why.empty() ? unserved_stored_version(crd, existing) : why;
}

CrdInstaller::State CrdInstaller::locked_state_of(const std::string& name,
                                                  const std::string& instance) const {
  const auto found = entries_.find(name);
  return found != entries_.end() && found->second->instance == instance ? found->second->state : State();
}

CrdInstaller::State CrdInstaller::state_of(const std::string& name, const std::string& instance) const {
  const std::scoped_lock lock(mutex_);
  return locked_state_of(name, instance);
}

bool CrdInstaller::wait_for(const std::string& name, const std::string& instance, bool needed,
                            const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  return scope.wait(changed_, lock, [&] {
    const State state = locked_state_of(name, instance);
    return !state.awaits_lease && (needed ? state.usable : state.tried);
  });
}

void CrdInstaller::on_change(const cache::Change& change) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find((change.after ? change.after : change.before)->name());
  if (found == entries_.end()) return;
  Entry& entry = *found->second;
  entry.watched_version = change.after ? change.after->version() : "";
  entry.due = std::min(entry.due, os::Clock::now());
  changed_.notify_all();
}

void CrdInstaller::run(const os::CancelScope& scope) {
  os::name_thread("install CRDs");
  const auto first_due = [this] {
    const auto first =
        std::ranges::min_element(entries_, {}, [](const auto& one) { return one.second->due; });
    return first == entries_.end() ? nullptr : first->second;
  };
  std::unique_lock lock(mutex_);
  while (!scope.ended()) {
    const std::shared_ptr<Entry> entry = first_due();
    const os::Instant due = entry ? entry->due : os::Instant::max();
    if (due > os::Clock::now()) {
      os::CancelScope(scope.stop_token(), due).wait(changed_, lock, [&] {
        const auto first = first_due();
        return first && first->due < due;
      });
      continue;
    }
    entry->due = os::Instant::max();
    // The watch also reports what the installer itself has just read or written.
    if (!entry->handled_version.empty() && entry->handled_version == entry->watched_version) continue;
    // A CRD that has only been checked must still be installed before controllers rely on it.
    if (entry->state.awaits_lease && !awaits_lease(*entry)) entry->state = {};
    const bool was_usable = entry->state.usable;
    lock.unlock();
    attempt(*entry, was_usable, scope);
    lock.lock();
  }
}

void CrdInstaller::attempt(Entry& entry, bool was_usable, const os::CancelScope& scope) {
  try {
    entry.handled_version.clear();
    State state = reconcile(entry, was_usable, scope);
    caches_.retry_now();
    const std::scoped_lock lock(mutex_);
    entry.state = std::move(state);
  } catch (const Error& error) {
    const os::Instant now = os::Clock::now();
    const std::scoped_lock lock(mutex_);
    entry.due = std::min(entry.due, now + entry.backoff.after_failure(now));
    const bool another_replica_won = error.is_conflict() || error.is_already_exists();
    if (scope.ended() || another_replica_won) return;
    entry.state.tried = true;
    entry.state.problem = error.what();
    log::warning(options_.writes ? "cannot install a CRD; still trying" : "cannot check a CRD; still trying",
                 {{"error", error.what()}});
  }
  changed_.notify_all();
}

CrdInstaller::State CrdInstaller::reconcile(Entry& entry, bool was_usable, const os::CancelScope& scope) {
  const Json crd = Json::parse(entry.json);
  const std::string name(name_of(crd));
  State state{.tried = true, .usable = true};
  Json existing;
  try {
    existing = read_crd_briefly(client_, name, scope);
    if (existing.is_null() && !entry.yielded_to.empty() && scope.sleep(time_for_the_newer_host))
      existing = read_crd_briefly(client_, name, scope);
  } catch (const Error& error) {
    if (error.http_code() != 403) throw;
    if (!options_.writes) return state;
    // RBAC forbids reading the CRD, but someone else may have installed it, so the controllers must not be
    // blocked.
    mark_usable(entry);
    throw;
  }

  if (const std::string why = version_problem(crd, existing); !why.empty()) {
    if (!was_usable) entry.on_unserved_version(why);
    return {.tried = true, .usable = was_usable, .problem = why};
  }
  if (!options_.writes) return state;
  if (awaits_lease(entry)) return {.tried = true, .usable = true, .awaits_lease = true};
  if (is_deleting(existing)) throw Error(Code::Failed, concat(name, " is being deleted"));

  if (!existing.is_null() && !api::belongs_to_host(existing, options_.host)) {
    log::info("using a CRD that another installer owns", {{"crd", name}});
  } else if (const CrdAction action = decide(entry, crd, existing, scope); action == CrdAction::Yield) {
    state.problem = "a newer host has installed its own version, which stays";
  } else if (action == CrdAction::Write) {
    // A CRD that release 1.0 wrote may lack only the mark, so controllers need not wait for the write.
    if (checksum_on(existing) == entry.mark.checksum && !CrdMark::read(existing)) mark_usable(entry);
    existing = write(entry, crd, existing, scope);
  } else if (!was_usable && was_just_updated(existing)) {
    wait_until_schema_is_served(client_, crd, scope);
  }
  if (!is_condition_true(existing["status"], "Established")) wait_until_established(client_, crd, scope);
  entry.handled_version = existing["metadata"]["resourceVersion"].as_string();
  return state;
}

bool CrdInstaller::awaits_lease(const Entry& entry) const {
  return !entry.lease.empty() && !options_.holds_lease(entry.lease);
}

void CrdInstaller::mark_usable(Entry& entry) {
  const std::scoped_lock lock(mutex_);
  entry.state.awaits_lease = false;
  entry.state.tried = entry.state.usable = true;
  changed_.notify_all();
}

CrdAction CrdInstaller::decide(Entry& entry, const Json& crd, const Json& existing,
                               const os::CancelScope& scope) {
  const std::string name(name_of(crd));
  const std::string theirs = CrdMark::read(existing).value_or(CrdMark()).checksum;
  // Keep an earlier decision to yield, because an edit could remove the fields that showed the CRD to be
  // newer.
  if (!theirs.empty() && theirs == entry.yielded_to) return CrdAction::Yield;
  const CrdAction action = decide_crd_action(
      entry.mark, existing, [&] { return compare_crd_fields(read_whole_crd(client_, name, scope), crd); });
  entry.yielded_to = action == CrdAction::Yield ? theirs : "";
  if (action == CrdAction::Yield)
    log::info("leaving a CRD as a newer host has installed it", {{"crd", name}});
  return action;
}

Json CrdInstaller::write(Entry& entry, Json crd, const Json& existing, const os::CancelScope& scope) {
  const auto earlier = CrdMark::read(existing);
  const bool is_repair = checksum_on(existing) == entry.mark.checksum;
  const std::int64_t generation = existing["metadata"]["generation"].as_int();
  CrdMark mark = earlier && earlier->checksum == entry.mark.checksum ? *earlier : entry.mark;
  crd.set("metadata", apply_merge_patch(apply_merge_patch(existing["metadata"], crd["metadata"]),
                                        {{"labels", api::host_labels(options_.host)}}));
  keep_conversion(crd, existing, is_repair);

  // The mark must hold the generation that results from the write. If this guess is wrong, a second write
  // corrects it.
  mark.generation = is_repair ? generation : generation + 1;
  mark.write(crd);
  Json written = write_crd(client_, crd, scope);
  if (written["metadata"]["generation"] != mark.generation) {
    mark.generation = written["metadata"]["generation"].as_int();
    mark.write(crd.set("metadata", written["metadata"]));
    written = write_crd(client_, crd, scope);
  }

  if (existing.is_null()) {
    log::info("created a CRD", {{"crd", name_of(crd)}});
  } else if (mark.generation != generation) {
    log::info(is_repair ? "repaired a CRD that was edited" : "updated a CRD", {{"crd", name_of(crd)}});
    wait_until_schema_is_served(client_, crd, scope);
    // Whoever edited the CRD may do so again at once, and writing a CRD is costly for the API server, so back
    // off.
    if (is_repair) scope.sleep(entry.backoff.after_failure(os::Clock::now()) / 4);
  }
  return written;
}

}  // namespace davit::crds
