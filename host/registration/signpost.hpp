#pragma once

#include "client/named_object.hpp"
#include "registration/bundle.hpp"
#include "registration/claim.hpp"
#include "registration/surroundings.hpp"

#include <davit/json.hpp>

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace davit::registration {

/// One object that sends the API server to this host, or should, or should no longer: a webhook
/// configuration or a converted CRD. For one thread.
class Signpost {
 public:
  /// What a round works with, and what it leaves for the next.
  struct Round {
    const Claim& claim;
    /// Empty: the `caBundle` is someone else's to inject.
    const Bundle& authorities;
    /// Whether a later process has its way on any signpost.
    bool outranked = false;
    bool wrote = false;
    os::Instant again = os::Instant::max();
  };

  static std::vector<std::unique_ptr<Signpost>> all_of(const Surroundings& surroundings);

  Signpost(const Signpost&) = delete;
  Signpost& operator=(const Signpost&) = delete;
  virtual ~Signpost() = default;

  /// Takes the watch's latest view, for the calls below, and adds its bundles to `published`.
  void look(Published& published, const os::CancelScope& scope);
  [[nodiscard]] bool is_outranked(const Claim& claim) const;
  /// Makes at most one change. Throws if that fails.
  void tend(Round& round, const os::CancelScope& scope);

  [[nodiscard]] const client::NamedObject& object() const noexcept { return object_; }

 protected:
  Signpost(const Surroundings& surroundings, client::NamedObject object, std::vector<std::string> keep);

  [[nodiscard]] const Surroundings& around() const noexcept { return around_; }

 private:
  struct Sighting {
    json::ObjectPtr present;
    /// The last state before it was deleted.
    json::ObjectPtr departed;
    os::Instant at;
  };

  /// Whether this host has made or claimed it.
  [[nodiscard]] virtual bool is_ours(const Json& live) const = 0;
  /// Why it must be left alone, or nothing. `live` may be null.
  [[nodiscard]] virtual std::string obstacle(const Json& live) const = 0;
  virtual std::vector<Json*> client_configs(Json& object) const = 0;
  /// Gives the object our content, with no `caBundle`. Returns false if it should not exist.
  virtual bool fill(Json& object) const = 0;
  virtual void write(const Json& live, Json wanted, const os::CancelScope& scope) const = 0;

  void note(const cache::Change& change);
  [[nodiscard]] std::vector<std::string> bundle_texts() const;
  std::string choose_bundle(Round& round);
  bool yields(Json& wanted, Round& round);
  bool may_create(Round& round) const;

  const Surroundings& around_;
  const client::NamedObject object_;
  std::mutex mutex_;
  Sighting latest_;  // Guarded by the mutex, unlike the rest.
  bool synced_ = false;
  Sighting seen_;
  Json live_;
  Challenge challenge_;
  std::optional<os::Instant> strangers_since_;
  std::string last_obstacle_;
  bool yielding_ = false;
  client::NamedObject::Watch watch_;
};

/// Deletes a webhook configuration, in a way that tells earlier processes not to make it again.
void withdraw(const client::NamedObject& configuration, Json live, const Claim& claim,
              const os::CancelScope& scope);

}  // namespace davit::registration
