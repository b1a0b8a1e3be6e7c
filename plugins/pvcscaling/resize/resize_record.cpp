#include "pvcscaling/resize/resize_record.hpp"

#include "pvcscaling/api/pvc.hpp"

#include <davit/error.hpp>

namespace pvcscaling {
namespace {

constexpr std::string_view record_annotation = "last-resize";

// Throws `davit::Error` for a time that cannot be read.
std::optional<ResizeRecord> read(const Json& fields) {
  const ResizeRecord record{davit::parse_time(fields["requestedAt"].as_string()),
                            size_of(fields["requestedSize"]), fields["filesystemBytes"].as_int()};
  return record.requested_size > 0 ? std::optional(record) : std::nullopt;
}

}  // namespace

std::optional<ResizeRecord> record_on(const Json& claim) {
  const std::string_view text = own_annotation(claim, record_annotation);
  if (text.empty()) return std::nullopt;
  try {
    const Json fields = Json::parse(text);
    const auto record = fields["filesystemBytes"].is_int() ? read(fields) : std::nullopt;
    if (!record || fields["claimUID"] == claim["metadata"]["uid"]) return record;
    return request_of(claim) >= record->requested_size ? record : std::nullopt;
  } catch (const davit::Error&) {
    return std::nullopt;
  }
}

std::optional<ResizeRecord> record_in(const Json& entry, const Json& claim) {
  if (entry.is_null() || claim.is_null()) return std::nullopt;
  try {
    const auto record = read(entry);
    // pvc-autoscaler-operator wrote no UID.
    const bool same_claim =
        entry.contains("claimUID")
            ? entry["claimUID"] == claim["metadata"]["uid"]
            : record && record->requested_at >=
                            davit::parse_time(claim["metadata"]["creationTimestamp"].as_string());
    return same_claim ? record : std::nullopt;
  } catch (const davit::Error&) {
    return std::nullopt;
  }
}

std::optional<ResizeRecord> latest_record(const Json& entry, const Json& claim) {
  const auto own = record_on(claim);
  auto listed = record_in(entry, claim);
  if (!listed || (own && own->requested_at >= listed->requested_at)) return own;
  if (own) listed->filesystem_bytes = own->filesystem_bytes;
  return listed;
}

Json resized(Json claim, const ResizeRecord& record) {
  const std::string text = status_entry(record, claim).set("filesystemBytes", record.filesystem_bytes).dump();
  claim.edit("metadata").edit("annotations").set(annotation_key(record_annotation), text);
  claim.edit("spec").edit("resources").edit("requests").set("storage", size_text(record.requested_size));
  return claim;
}

Json status_entry(const ResizeRecord& record, const Json& claim) {
  return {{"claimUID", claim["metadata"]["uid"]},
          {"requestedAt", davit::format_time(record.requested_at)},
          {"requestedSize", size_text(record.requested_size)}};
}

}  // namespace pvcscaling
