#include "registration/claim.hpp"

#include <davit/text.hpp>

#include <boost/crc.hpp>

#include <optional>
#include <tuple>

namespace davit::registration {
namespace {

// "HOST STARTED CHECKSUM". The times have a fixed width, so they sort as text.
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

std::string checksum(const webhook::Registration& registration) {
  const std::string text =
      concat(webhook::webhook_configuration(registration, true, "").dump(),
             webhook::webhook_configuration(registration, false, "").dump(),
             webhook::conversion_settings(registration, "").dump(), join(registration.converted_crds, " "));
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return concat(text.size(), "-", crc.checksum());
}

}  // namespace

Claim::Claim(const webhook::Registration& registration, Time started)
    : host_(registration.host), started_(format_micro_time(started)), content_(checksum(registration)) {}

bool Claim::is_beaten_on(const Json& object) const {
  const auto mark = mark_on(object, host_);
  return mark && mark->content != content_ &&
         std::tie(mark->started, mark->content) > std::tie(started_, content_);
}

void Claim::stamp(Json& object) const {
  const auto mark = mark_on(object, host_);
  const bool same_content = mark && mark->content == content_;
  Json& annotations = object.edit("metadata").edit("annotations");
  if (!same_content) annotations.set(claim_annotation, concat(host_, " ", started_, " ", content_));
  annotations.erase(challenge_annotation);
}

bool Challenge::press(Json& object, os::Instant now) {
  Json& annotations = object.edit("metadata").edit("annotations");
  const std::string state =
      concat(annotations[claim_annotation].as_string(), " ", annotations[challenge_annotation].as_string());
  if (state != seen_) {
    seen_ = state;
    since_ = now;
  }
  if (now < due()) return false;
  if (annotations.contains(challenge_annotation)) return true;
  annotations.set(challenge_annotation, format_micro_time(davit::now()));
  // The answer may come before the challenge is ever seen, and must still start the wait again.
  drop();
  return false;
}

}  // namespace davit::registration
