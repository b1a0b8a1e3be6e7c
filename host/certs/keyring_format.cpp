// A stored format: see docs/certificates.md before changing it.
#include "certs/keyring.hpp"

#include "net/tls.hpp"

#include <davit/base64.hpp>
#include <davit/error.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace davit::certs {
namespace {

constexpr std::uint64_t current_format = 1;
constexpr std::string_view format_annotation = "davit/format";
constexpr std::string_view phase_annotation = "davit/phase";
constexpr std::string_view phase_ends_annotation = "davit/phase-ends";
constexpr std::array<std::string_view, 4> phase_names{"Steady", "Publishing", "Settling", "Retiring"};

net::KeyPair read_pair(const Json& data, std::string_view stem) {
  try {
    net::KeyPair pair{decode_base64(data[concat(stem, ".crt")].as_string()),
                      decode_base64(data[concat(stem, ".key")].as_string())};
    net::check_key_pair(pair.certificate, pair.key);
    net::inspect_certificates(pair.certificate);
    return pair;
  } catch (const Error&) {
    return {};
  }
}

void write_pair(const net::KeyPair& pair, std::string_view stem, Json& data) {
  if (pair.empty()) {
    data.erase(concat(stem, ".crt"));
    data.erase(concat(stem, ".key"));
  } else {
    data.set(concat(stem, ".crt"), encode_base64(pair.certificate));
    data.set(concat(stem, ".key"), encode_base64(pair.key));
  }
}

void read_phase(const Json& annotations, Keyring& keyring) {
  // Starting again from `Publishing` is safe whatever the phase was.
  keyring.phase = Phase::Publishing;
  const auto* name = std::ranges::find(phase_names, annotations[phase_annotation].as_string());
  if (name == phase_names.end()) return;
  const auto phase = static_cast<Phase>(name - phase_names.begin());
  if (phase == Phase::Settling || phase == Phase::Retiring) {
    try {
      keyring.phase_ends = parse_time(annotations[phase_ends_annotation].as_string());
    } catch (const Error&) {
      return;
    }
  }
  keyring.phase = phase;
}

}  // namespace

std::string_view phase_name(Phase phase) {
  return phase_names[static_cast<std::size_t>(phase)];
}

bool has_later_format(const Json& secret) {
  const std::string_view text = secret["metadata"]["annotations"][format_annotation].as_string();
  std::uint64_t format = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), format);
  return format > current_format || result.ec == std::errc::result_out_of_range;
}

Keyring read_keyring(const Json& secret) {
  const Json& data = secret["data"];
  Keyring keyring{.leaf = read_pair(data, "tls"),
                  .issuer = read_pair(data, "issuer"),
                  .successor = read_pair(data, "successor"),
                  .authorities = registration::Bundle(decode_base64(data["ca.crt"].as_string()))};
  read_phase(secret["metadata"]["annotations"], keyring);
  return keyring;
}

void write_keyring(const Keyring& keyring, Json& secret) {
  Json& data = secret.edit("data");
  write_pair(keyring.leaf, "tls", data);
  write_pair(keyring.issuer, "issuer", data);
  write_pair(keyring.successor, "successor", data);
  data.set("ca.crt", encode_base64(keyring.authorities.pem()));

  Json& annotations = secret.edit("metadata").edit("annotations");
  annotations.set(format_annotation, concat(current_format)).set(phase_annotation, phase_name(keyring.phase));
  annotations.erase(phase_ends_annotation);
  if (keyring.phase_ends != Time())
    annotations.set(phase_ends_annotation, format_micro_time(keyring.phase_ends));
}

}  // namespace davit::certs
