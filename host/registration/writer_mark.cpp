#include "registration/writer_mark.hpp"

#include <davit/text.hpp>

#include <boost/crc.hpp>

#include <optional>
#include <tuple>

namespace davit::registration {
namespace {

// The annotation's value is "HOST STARTED CHECKSUM". The time has a fixed width, so it sorts as a string.
constexpr std::string_view claim_annotation = "davit/claim";
constexpr std::string_view challenge_annotation = "davit/challenge";

struct Mark {
  std::string_view started;
  std::string_view content;
};

std::optional<Mark> mark_on(const Json& object, std::string_view host) {
  const auto parts = split(object["metadata"]["annotations"][claim_annotation].as_string(), ' ');
  if (parts.size() < 3 || parts[0] != host) return std::nullopt;
  return Mark{parts[1], parts[2]};
}

std::string checksum(const webhook::WebhookSet& webhook_set) {
  const std::string text =
      concat(webhook::webhook_configuration(webhook_set, true, "").dump(),
             webhook::webhook_configuration(webhook_set, false, "").dump(),
             webhook::conversion_settings(webhook_set, "").dump(), join(webhook_set.converted_crds, " "));
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return concat(text.size(), "-", crc.checksum());
}

}  // namespace

WriterMark::WriterMark(const webhook::WebhookSet& webhook_set, Time started)
    : host_(webhook_set.host), started_(format_micro_time(started)), content_(checksum(webhook_set)) {}

bool WriterMark::has_newer_writer(const Json& object) const {
  const auto mark = mark_on(object, host_);
  return mark && mark->content != content_ &&
         std::tie(mark->started, mark->content) > std::tie(started_, content_);
}

bool WriterMark::has_newer_writer_in(std::string_view host, const Json& object) const {
  const auto mark = mark_on(object, host);
  return mark && mark->started > started_;
}

bool WriterMark::has_same_content(const Json& object) const {
  const auto mark = mark_on(object, host_);
  return mark && mark->content == content_;
}

void WriterMark::stamp(Json& object) const {
  const bool same_content = has_same_content(object);
  Json& annotations = object.edit("metadata").edit("annotations");
  if (!same_content) annotations.set(claim_annotation, concat(host_, " ", started_, " ", content_));
  annotations.erase(challenge_annotation);
}

WriterLivenessCheck::Writer WriterLivenessCheck::probe(Json& object, os::Instant now) {
  Json& annotations = object.edit("metadata").edit("annotations");
  const std::string state =
      concat(annotations[claim_annotation].as_string(), " ", annotations[challenge_annotation].as_string());
  if (state != seen_) {
    seen_ = state;
    since_ = now;
  }
  if (now < due()) return Writer::MayBeRunning;
  if (annotations.contains(challenge_annotation)) return Writer::Gone;
  annotations.set(challenge_annotation, format_micro_time(davit::now()));
  // The other writer may remove the challenge before the watch shows it. That must still restart the timeout.
  reset();
  return Writer::MayBeRunning;
}

}  // namespace davit::registration
