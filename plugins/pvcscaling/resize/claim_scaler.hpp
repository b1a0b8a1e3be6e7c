#pragma once

#include "pvcscaling/api/caches.hpp"
#include "pvcscaling/resize/history.hpp"
#include "pvcscaling/resize/reminders.hpp"
#include "pvcscaling/resize/status.hpp"
#include "pvcscaling/usage/enrolment.hpp"

#include <optional>
#include <string>

namespace pvcscaling {

/// Looks after one enrolled claim from pass to pass: decides, resizes, and raises its events.
/// Nothing that guards against a second resize is kept here, since a restart loses it.
class ClaimScaler {
 public:
  /// One pass's view of the claim's surroundings.
  struct Pass {
    davit::Context& ctx;
    const Caches& caches;
    const davit::Object& inspector;
    const Enrolled& enrolled;
  };

  /// Call it before usage is read, so that a change of capacity during the read is noticed.
  void look(const davit::Key& key, const std::optional<davit::Object>& claim);

  void scale(const Pass& pass, Finding finding);

  [[nodiscard]] const Volume& volume() const noexcept { return volume_; }
  /// Whether the inspector's status should list the claim's latest request.
  [[nodiscard]] bool keeps_records() const noexcept { return keeps_records_; }

 private:
  struct Subject;

  [[nodiscard]] Subject read(const Pass& pass, std::optional<davit::Object> claim) const;
  void resize(const Pass& pass, Subject& subject, const Trend& trend, Decision& decision);
  void follow_resize(const Pass& pass, const Subject& subject, davit::Time now);
  void raise_warnings(const Pass& pass, const Subject& subject, davit::Time now);
  void tell(const Pass& pass, const Subject& subject, bool warning, std::string_view reason,
            std::string_view message) const;

  std::string uid_;
  History history_;
  Reminders reminders_;
  Volume volume_;
  bool keeps_records_ = false;
  /// The size of our request that has not been seen to complete, or 0.
  Bytes awaited_ = 0;
  std::optional<davit::Time> waiting_since_;
};

}  // namespace pvcscaling
