// Our latest request for a claim. It is written onto the claim in the resize itself, so that no crash can
// lose a cooldown, and then copied into the inspector's status.
#pragma once

#include "pvcscaling/api/policy.hpp"

#include <optional>

namespace pvcscaling {

struct ResizeRecord {
  /// In whole seconds.
  davit::Time requested_at;
  Bytes requested_size = 0;
  /// The filesystem's total at the time, or 0 if that is not known.
  Bytes filesystem_bytes = 0;
};

/// The record in the claim's annotation, unless it is malformed. A restore gives a PVC a new UID, so a record
/// with another UID counts too, unless the PVC requests less than it says and so never had that resize.
std::optional<ResizeRecord> record_from_annotation(const Json& pvc);

/// An entry of `status.pvcScalingStatus`, unless it is about an earlier claim of the same name.
std::optional<ResizeRecord> record_from_status(const Json& entry, const Json& pvc);

/// The later of the two, with what the claim's own record says of the filesystem.
std::optional<ResizeRecord> latest_record(const Json& entry, const Json& pvc);

/// The claim with its request raised, and the record set.
Json with_resize(Json pvc, const ResizeRecord& record);

Json status_entry(const ResizeRecord& record, const Json& pvc);

}  // namespace pvcscaling
