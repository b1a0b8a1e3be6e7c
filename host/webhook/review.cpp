#include "webhook/review.hpp"

#include "json/shallow_json.hpp"

#include <davit/base64.hpp>
#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::webhook {
namespace {

using Node = json::ShallowJson::Node;

constexpr std::string_view api_version = "admission.k8s.io/v1";
constexpr std::size_t max_warning_bytes = 256;
constexpr std::size_t max_total_warning_bytes = 4096;

std::string_view object_text(const Node& node) {
  if (node.is_null()) return {};
  if (!node.is_object()) throw Error(Code::Invalid, concat("request.", node.key, " is not an object"));
  return node.text;
}

// The API server forwards warnings as HTTP headers, and drops one that has a control character.
Json header_safe(const std::vector<std::string>& warnings) {
  Json safe;
  std::size_t total = 0;
  for (const std::string& warning : warnings) {
    std::string text(truncate(warning, max_warning_bytes));
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
    total += text.size();
    if (total > max_total_warning_bytes) break;
    safe.push(std::move(text));
  }
  return safe;
}

}  // namespace

Review Review::read(std::string_view body) {
  const json::ShallowJson document(body, 2);
  const Node& root = document.root();
  if (root["apiVersion"].as_string() != api_version || root["kind"].as_string() != "AdmissionReview") {
    throw Error(Code::Invalid, concat("expected an AdmissionReview of ", api_version));
  }
  const Node& request = root["request"];
  Review review{.uid = request["uid"].as_string(),
                .operation = request["operation"].as_string(),
                .ns = request["namespace"].as_string(),
                .name = request["name"].as_string(),
                .subresource = request["subResource"].as_string(),
                .dry_run = request["dryRun"].text == "true",
                .request = request.text,
                .object = object_text(request["object"]),
                .old_object = object_text(request["oldObject"])};
  if (review.uid.empty()) throw Error(Code::Invalid, "the AdmissionReview has no request.uid");
  return review;
}

std::string write_review(std::string_view uid, const Verdict& verdict) {
  Json response{{"uid", uid}, {"allowed", verdict.allowed}};
  if (!verdict.allowed) {
    const bool is_error_code = verdict.code >= 400 && verdict.code <= 599;
    response.set("status", {{"code", is_error_code ? verdict.code : 403}, {"message", verdict.message}});
  } else if (!verdict.patch.empty()) {
    response.set("patchType", "JSONPatch").set("patch", encode_base64(verdict.patch));
  }
  if (!verdict.warnings.empty()) response.set("warnings", header_safe(verdict.warnings));
  return Json{{"apiVersion", api_version}, {"kind", "AdmissionReview"}}
      .set("response", std::move(response))
      .dump();
}

std::string guess_uid(std::string_view body) {
  constexpr std::string_view lead = R"("request":{"uid":")";
  std::string_view head = body.substr(0, 256);
  const auto found = head.find(lead);
  if (found == std::string_view::npos) return {};
  head.remove_prefix(found + lead.size());
  return std::string(head.substr(0, head.find('"')));
}

}  // namespace davit::webhook
