#pragma once

#include "client/named_object.hpp"
#include "registration/ca_bundle.hpp"
#include "registration/rotator_deps.hpp"
#include "registration/writer_mark.hpp"

#include <davit/json.hpp>

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace davit::registration {

/// An object that makes the API server call this host, and so needs its `caBundle`: a webhook configuration
/// or a converted CRD. This class creates, updates or deletes that object. It is not thread-safe.
class CABundleTarget {
 public:
  /// The inputs and results that all targets share in one reconcile.
  struct ReconcileState {
    const WriterMark& writer_mark;
    /// If this is empty, something else injects the `caBundle`, such as cert-manager.
    const CABundle& ca_certs;
    /// True if a newer process has written any of the targets.
    bool any_has_newer_writer = false;
    bool wrote = false;
    os::Instant requeue_at = os::Instant::max();
  };

  static std::vector<std::unique_ptr<CABundleTarget>> all_of(const RotatorDeps& deps);

  CABundleTarget(const CABundleTarget&) = delete;
  CABundleTarget& operator=(const CABundleTarget&) = delete;
  virtual ~CABundleTarget() = default;

  /// Takes a snapshot of the object from its watch, for the methods below, and adds its bundles to
  /// `published`.
  void observe(PublishedBundles& published, const os::CancelScope& scope);
  [[nodiscard]] bool has_newer_writer(const WriterMark& writer_mark) const;
  /// Makes at most one change to the object. Throws if that fails.
  void reconcile(ReconcileState& state, const os::CancelScope& scope);

  [[nodiscard]] const client::NamedObject& object() const noexcept { return object_; }

 protected:
  CABundleTarget(const RotatorDeps& deps, client::NamedObject object, std::vector<std::string> keep);

  [[nodiscard]] const RotatorDeps& deps() const noexcept { return deps_; }

 private:
  struct Observed {
    json::ObjectPtr present;
    /// If the object has been deleted, this is its last state.
    json::ObjectPtr deleted;
    os::Instant at;
  };

  /// Returns whether this host created the object or is marked as its converter.
  [[nodiscard]] virtual bool is_ours(const Json& live) const = 0;
  /// Returns why this host must not write the object, or an empty string. `live` may be null.
  [[nodiscard]] virtual std::string reason_to_skip(const Json& live, const WriterMark& writer_mark) const = 0;
  /// Returns whether the object may be written only under a Lease that this replica does not hold.
  [[nodiscard]] virtual bool awaits_lease() const { return false; }
  virtual std::vector<Json*> client_configs(Json& object) const = 0;
  /// Sets this host's content in `object`, without a `caBundle`. Returns false if the object should not
  /// exist.
  virtual bool set_content(Json& object, const WriterMark& writer_mark) const = 0;
  virtual void write(const Json& live, Json desired, const os::CancelScope& scope) const = 0;

  void on_change(const cache::Change& change);
  [[nodiscard]] std::vector<std::string> bundle_texts() const;
  std::string choose_bundle(ReconcileState& state);
  bool defers_to_newer_writer(Json& desired, ReconcileState& state);
  bool may_create(ReconcileState& state) const;

  const RotatorDeps& deps_;
  const client::NamedObject object_;
  std::mutex mutex_;
  Observed last_event_;  // This is the only member that `mutex_` guards.
  bool synced_ = false;
  Observed snapshot_;
  Json current_;
  WriterLivenessCheck liveness_check_;
  std::optional<os::Instant> unknown_cas_since_;
  std::string last_skip_reason_;
  bool deferring_ = false;
  client::NamedObject::Watch watch_;
};

/// Deletes a webhook configuration, in a way that tells older processes not to create it again.
void delete_configuration(const client::NamedObject& configuration, Json live, const WriterMark& writer_mark,
                          const os::CancelScope& scope);

}  // namespace davit::registration
