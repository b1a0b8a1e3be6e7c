#include "nodeagent/credentials/renewal.hpp"

#include "nodeagent/base/digest.hpp"

#include <davit/base64.hpp>

#include <algorithm>

namespace nodeagent {

std::string LastRenewal::text() const {
  return Json{{"fingerprint", fingerprint}, {"time", davit::format_time(time)}, {"process", process}}.dump() +
         "\n";
}

LastRenewal LastRenewal::parse(std::string_view text) {
  try {
    const Json record = Json::parse(text);
    return {std::string(record["fingerprint"].as_string()), davit::parse_time(record["time"].as_string()),
            std::string(record["process"].as_string())};
  } catch (const Error&) {
    return {};
  }
}

davit::Time renewal_time(const CertificateInfo& certificate, const LastRenewal& last, davit::Time now) {
  using Duration = davit::Time::duration;
  const Duration life = certificate.not_after - certificate.not_before;
  const double share = 0.80 + 0.08 * std::stoi(certificate.fingerprint.substr(0, 4), nullptr, 16) / 0xffff;
  const davit::Time point = certificate.not_before + std::chrono::duration_cast<Duration>(life * share);
  // A renewal in the future was recorded by a clock that has since been set back.
  if (last.fingerprint != certificate.fingerprint || last.time > now) return point;

  // The API server accepted the certificate, so if it seemed to have expired, the node's clock is wrong.
  const Duration left = certificate.not_after > last.time ? certificate.not_after - last.time : life;
  return std::max(point, last.time + std::max<Duration>(left / 2, std::chrono::minutes(1)));
}

Subject agent_subject(std::string_view machine_name_file) {
  const std::string_view machine = davit::trim(machine_name_file.substr(0, machine_name_file.find('\n')));
  if (machine.empty()) throw Error(Code::Invalid, "the first line of the file machine-name is empty");
  return {concat("gardener.cloud:node-agent:machine:", machine), {"gardener.cloud:node-agents"}};
}

Json make_csr(std::string_view request) {
  constexpr std::chrono::seconds lifetime = std::chrono::days(30);
  return {{"apiVersion", csr_kind.api_version},
          {"kind", csr_kind.name},
          {"metadata", {{"name", "node-agent-csr-" + sha256(request).substr(0, 32)}}},
          {"spec",
           {{"request", davit::encode_base64(request)},
            {"signerName", "kubernetes.io/kube-apiserver-client"},
            {"usages", Json::array({"digital signature", "key encipherment", "client auth"})},
            {"expirationSeconds", lifetime.count()}}}};
}

std::optional<std::string> issued_certificate(const Json& csr) {
  bool is_approved = false;
  for (const Json& condition : csr["status"]["conditions"].items()) {
    const Json& type = condition["type"];
    if (type == "Denied" || type == "Failed") {
      throw Error(Code::Failed, concat(type == "Denied" ? "it was denied" : "its signer failed",
                                       " with the reason ", quote(condition["reason"].as_string()),
                                       " and the message ", quote(condition["message"].as_string())));
    }
    is_approved = is_approved || type == "Approved";
  }
  const std::string_view certificate = csr["status"]["certificate"].as_string();
  if (!is_approved || certificate.empty()) return std::nullopt;
  return davit::decode_base64(certificate);
}

void check_issued(std::string_view certificate, std::string_view key, const Subject& subject) {
  if (!is_for_key(certificate, key)) throw Error(Code::Failed, "its certificate is for another key");
  if (read_certificate(certificate).subject != subject)
    throw Error(Code::Failed, "its certificate is for another subject");
}

}  // namespace nodeagent
