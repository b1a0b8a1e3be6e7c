#include "nodeagent/config/in_place_spec.hpp"

#include <davit/field.hpp>

namespace nodeagent {
namespace {

using davit::Field;

std::optional<Version> read_version(const Field& field) {
  if (field.text().empty()) return std::nullopt;
  std::optional<Version> version = parse_version(field.text());
  field.require(version.has_value(), "must be a version such as 1.34.3");
  return version;
}

std::optional<davit::Time> read_rotation(const Field& rotation) {
  const Field field = rotation["lastInitiationTime"];
  const std::string text = field.text();
  if (text.empty()) return std::nullopt;
  return field.blaming([&] { return davit::parse_time(text); });
}

std::vector<std::string> read_command(const Field& update) {
  if (update["command"].text().empty()) return {};
  std::vector<std::string> words = update["args"].texts();
  words.insert(words.begin(), update["command"].text());
  for (const std::string& word : words)
    update.require(word.find('\0') == std::string::npos, "contains a NUL byte");
  return words;
}

}  // namespace

std::optional<InPlaceSpec> read_in_place_spec(const Json& document) {
  const Field top(document);
  const Field spec = top["spec"]["inPlaceUpdates"];
  if (!spec.present()) return std::nullopt;
  const Field os_version = spec["operatingSystemVersion"];
  return InPlaceSpec{.os_version = read_version(os_version) ? os_version.text() : "",
                     .os_command = read_command(top["status"]["inPlaceUpdates"]["osUpdate"]),
                     .kubelet = read_version(spec["kubelet"]),
                     .ca_rotation = read_rotation(spec["credentialsRotation"]["certificateAuthorities"]),
                     .key_rotation = read_rotation(spec["credentialsRotation"]["serviceAccountKey"])};
}

}  // namespace nodeagent
