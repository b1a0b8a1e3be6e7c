#include "pvcscaling/resize/resize_record.hpp"

#include "pvcscaling/api/pvc.hpp"

#include <davit/error.hpp>

namespace pvcscaling {
namespace {

constexpr std::string_view record_annotation = "last-resize";

// Throws `davit::Error` if `requestedAt` is not a valid time.
std::optional<ResizeRecord> parse_record(const Json& fields) {
  const ResizeRecord record{davit::parse_time(fields["requestedAt"].as_string()),
                            parse_size(fields["requestedSize"]), fields["filesystemBytes"].as_int()};
  return record.requested_size > 0 ? std::optional(record) : std::nullopt;
}

}  // namespace

std::optional<ResizeRecord> record_from_annotation(const Json& pvc) {
  const std::string_view text = autoscaler_annotation(pvc, record_annotation);
  if (text.empty()) return std::nullopt;
  try {
    const Json fields = Json::parse(text);
    const auto record = fields["filesystemBytes"].is_int() ? parse_record(fields) : std::nullopt;
    if (!record || fields["claimUID"] == pvc["metadata"]["uid"]) return record;
    return request_of(pvc) >= record->requested_size ? record : std::nullopt;
  } catch (const davit::Error&) {
    return std::nullopt;
  }
}

std::optional<ResizeRecord> record_from_status(const Json& entry, const Json& pvc) {
  if (entry.is_null() || pvc.is_null()) return std::nullopt;
  try {
    const auto record = parse_record(entry);
    // Entries that pvc-autoscaler-operator wrote have no `claimUID`. Such an entry belongs to this PVC unless
    // it predates the PVC's creation.
    const bool is_same_pvc =
        entry.contains("claimUID")
            ? entry["claimUID"] == pvc["metadata"]["uid"]
            : record &&
                  record->requested_at >= davit::parse_time(pvc["metadata"]["creationTimestamp"].as_string());
    return is_same_pvc ? record : std::nullopt;
  } catch (const davit::Error&) {
    return std::nullopt;
  }
}

std::optional<ResizeRecord> latest_record(const Json& entry, const Json& pvc) {
  const auto annotated = record_from_annotation(pvc);
  auto in_status = record_from_status(entry, pvc);
  if (!in_status || (annotated && annotated->requested_at >= in_status->requested_at)) return annotated;
  if (annotated) in_status->filesystem_bytes = annotated->filesystem_bytes;
  return in_status;
}

Json with_resize(Json pvc, const ResizeRecord& record) {
  const std::string text = status_entry(record, pvc).set("filesystemBytes", record.filesystem_bytes).dump();
  pvc.edit("metadata").edit("annotations").set(annotation_key(record_annotation), text);
  pvc.edit("spec").edit("resources").edit("requests").set("storage", format_size(record.requested_size));
  return pvc;
}

Json status_entry(const ResizeRecord& record, const Json& pvc) {
  return {{"claimUID", pvc["metadata"]["uid"]},
          {"requestedAt", davit::format_time(record.requested_at)},
          {"requestedSize", format_size(record.requested_size)}};
}

}  // namespace pvcscaling
