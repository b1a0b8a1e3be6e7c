// Users store this format in their clusters. Read docs/certificates.md before changing it.
#include "certs/cert_set.hpp"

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

void read_phase(const Json& annotations, CertSet& cert_set) {
  // If the annotations are invalid, starting again from `Publishing` is safe whatever the phase was.
  cert_set.phase = Phase::Publishing;
  const auto* name = std::ranges::find(phase_names, annotations[phase_annotation].as_string());
  if (name == phase_names.end()) return;
  const auto phase = static_cast<Phase>(name - phase_names.begin());
  if (phase == Phase::Settling || phase == Phase::Retiring) {
    try {
      cert_set.phase_ends = parse_time(annotations[phase_ends_annotation].as_string());
    } catch (const Error&) {
      return;
    }
  }
  cert_set.phase = phase;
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

CertSet read_cert_set(const Json& secret) {
  const Json& data = secret["data"];
  CertSet cert_set{.serving = read_pair(data, "tls"),
                   .issuer = read_pair(data, "issuer"),
                   .next_ca = read_pair(data, "successor"),
                   .ca_certs = registration::CABundle(decode_base64(data["ca.crt"].as_string()))};
  read_phase(secret["metadata"]["annotations"], cert_set);
  return cert_set;
}

void write_cert_set(const CertSet& cert_set, Json& secret) {
  Json& data = secret.edit("data");
  write_pair(cert_set.serving, "tls", data);
  write_pair(cert_set.issuer, "issuer", data);
  write_pair(cert_set.next_ca, "successor", data);
  data.set("ca.crt", encode_base64(cert_set.ca_certs.pem()));

  Json& annotations = secret.edit("metadata").edit("annotations");
  annotations.set(format_annotation, concat(current_format))
      .set(phase_annotation, phase_name(cert_set.phase));
  annotations.erase(phase_ends_annotation);
  if (cert_set.phase_ends != Time())
    annotations.set(phase_ends_annotation, format_micro_time(cert_set.phase_ends));
}

}  // namespace davit::certs
