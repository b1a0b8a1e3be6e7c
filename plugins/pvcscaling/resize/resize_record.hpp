// The record of the plugin's latest resize request for a PVC. The write that resizes the PVC also stores the
// record in its last-resize annotation, so that no crash can lose a cooldown. The record is then copied to
// the inspector's status.
#pragma once

#include "pvcscaling/api/policy.hpp"

#include <optional>

namespace pvcscaling {

struct ResizeRecord {
  /// The time of the request, in whole seconds.
  davit::Time requested_at;
  Bytes requested_size = 0;
  /// The filesystem's total size at the time of the request, or 0 if that is not known.
  Bytes filesystem_bytes = 0;
};

/// Returns the record in the PVC's last-resize annotation, unless it is malformed. A restore gives a PVC a
/// new UID, so a record with another UID counts too, unless the PVC requests less than the recorded size and
/// so never had that resize.
std::optional<ResizeRecord> record_from_annotation(const Json& pvc);

/// Returns the record in an entry of `status.pvcScalingStatus`, unless it is about an earlier PVC of the same
/// name.
std::optional<ResizeRecord> record_from_status(const Json& entry, const Json& pvc);

/// Returns the later of the records in the status entry and in the PVC's annotation. Only the annotation
/// stores `filesystem_bytes`, so that field always comes from it.
std::optional<ResizeRecord> latest_record(const Json& entry, const Json& pvc);

/// Returns the PVC with its storage request and its last-resize annotation set from `record`.
Json with_resize(Json pvc, const ResizeRecord& record);

Json status_entry(const ResizeRecord& record, const Json& pvc);

}  // namespace pvcscaling
