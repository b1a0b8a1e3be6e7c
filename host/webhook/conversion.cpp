#include "webhook/conversion.hpp"

#include "json/shallow_json.hpp"
#include "telemetry/log.hpp"
#include "webhook/review.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

namespace davit::webhook {
namespace {

using json::ShallowJson;

constexpr std::string_view current_version = "apiextensions.k8s.io/v1";
constexpr std::string_view older_version = "apiextensions.k8s.io/v1beta1";

std::string failure(std::string_view api_version, std::string_view uid, std::string_view message) {
  log::warning("a conversion failed", {{"error", message}});
  const Json response{{"uid", uid}, {"result", {{"status", "Failure"}, {"message", message}}}};
  return Json{{"apiVersion", api_version}, {"kind", "ConversionReview"}, {"response", response}}.dump();
}

void append_converted(std::string& out, std::string_view object, const std::string& desired,
                      const Convert& convert) {
  const ShallowJson before(object, 2);
  const std::string api_version = before.root()["apiVersion"].as_string();
  const std::string kind = before.root()["kind"].as_string();
  if (api_version == desired) {
    out += object;
    return;
  }
  try {
    // The plugin's result is validated, because it is pasted into the response as text.
    const std::string converted = convert({object, api_version, kind, desired});
    if (ShallowJson(converted, 1).root()["apiVersion"].as_string() != desired) {
      throw Error(Code::Failed, concat("the plugin's result is not of ", desired));
    }
    out += converted;
  } catch (const Error& error) {
    throw error.within(concat(kind, " ", quote(before.root()["metadata"]["name"].as_string())));
  }
}

}  // namespace

std::string answer_conversion(std::string_view body, const Convert& convert) {
  std::string_view api_version = current_version;
  std::string uid = guess_uid(body);
  try {
    const ShallowJson document(body, 3);
    const std::string version = document.root()["apiVersion"].as_string();
    if (version == older_version) api_version = older_version;
    if (version != api_version || document.root()["kind"].as_string() != "ConversionReview") {
      throw Error(Code::Invalid, concat("expected a ConversionReview of ", current_version));
    }
    const ShallowJson::Node& request = document.root()["request"];
    uid = request["uid"].as_string();
    const std::string desired = request["desiredAPIVersion"].as_string();
    if (uid.empty() || desired.empty() || !(request["objects"].is_array() || request["objects"].is_null())) {
      throw Error(Code::Invalid, "the request needs a uid, a desiredAPIVersion and a list of objects");
    }

    // The response is built as text, so that a whole list is never held as parsed JSON.
    std::string out =
        concat(R"({"apiVersion":)", quote(api_version), R"(,"kind":"ConversionReview","response":{"uid":)",
               quote(uid), R"(,"result":{"status":"Success"},"convertedObjects":[)");
    for (const ShallowJson::Node* object = request["objects"].first; object; object = object->next) {
      append_converted(out, object->text, desired, convert);
      if (object->next) out += ',';
    }
    out += "]}}";
    return out;
  } catch (const Error& error) {
    return failure(api_version, uid, error.what());
  }
}

std::string fail_conversion(std::string_view body, std::string_view message) {
  const bool older = body.substr(0, 256).find(older_version) != std::string_view::npos;
  return failure(older ? older_version : current_version, guess_uid(body), message);
}

}  // namespace davit::webhook
