#include "api/identity.hpp"
#include "client/ownership.hpp"
#include "registration/signpost.hpp"

#include <davit/text.hpp>

namespace davit::registration {
namespace {

class Configuration final : public Signpost {
 public:
  Configuration(const Surroundings& surroundings, bool mutating)
      : Signpost(
            surroundings,
            client::NamedObject::configuration(surroundings.client, surroundings.registration.host, mutating),
            {}),
        webhooks_(webhook::webhook_configuration(surroundings.registration, mutating, "")["webhooks"]) {}

 private:
  [[nodiscard]] bool is_ours(const Json& live) const override {
    return api::belongs_to_host(live, around().registration.host);
  }

  [[nodiscard]] std::string obstacle(const Json& live) const override {
    if (live.is_null() || is_ours(live) || webhooks_.empty()) return "";
    return concat("it lacks the label davit/host=", around().registration.host,
                  ", so it is left alone; delete it, or give this host another name");
  }

  std::vector<Json*> client_configs(Json& object) const override {
    std::vector<Json*> configs;
    if (object["webhooks"].empty()) return configs;
    for (Json& webhook : object.edit("webhooks").edit_items())
      configs.push_back(&webhook.edit("clientConfig"));
    return configs;
  }

  bool fill(Json& object) const override {
    object.set("webhooks", webhooks_);
    return !webhooks_.empty();
  }

  void write(const Json& /*live*/, Json wanted, const os::CancelScope& scope) const override {
    around().ownership.mark(wanted, scope);
    object().save(wanted, scope);
  }

  const Json webhooks_;
};

// A CRD may be another installer's, so an annotation says which host converts it, and the rest is left alone.
class ConvertedCrd final : public Signpost {
 public:
  ConvertedCrd(const Surroundings& surroundings, const std::string& name)
      : Signpost(
            surroundings,
            {surroundings.client,
             {"apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions", false},
             "",
             name},
            {"spec.conversion"}) {}

 private:
  static constexpr std::string_view converter_annotation = "davit/converter";

  static std::string_view converter(const Json& live) {
    return live["metadata"]["annotations"][converter_annotation].as_string();
  }

  [[nodiscard]] bool is_ours(const Json& live) const override {
    return converter(live) == around().registration.host;
  }

  [[nodiscard]] std::string obstacle(const Json& live) const override {
    if (live.is_null()) return "it is not there yet";
    if (converter(live).empty() || is_ours(live)) return "";
    return concat("the host ", quote(converter(live)),
                  " converts it; to hand it over, run: kubectl annotate --overwrite crd ", object().name(),
                  " ", converter_annotation, "=", around().registration.host);
  }

  std::vector<Json*> client_configs(Json& object) const override {
    if (object["spec"]["conversion"]["webhook"].is_null()) return {};
    return {&object.edit("spec").edit("conversion").edit("webhook").edit("clientConfig")};
  }

  bool fill(Json& object) const override {
    object.edit("metadata").edit("annotations").set(converter_annotation, around().registration.host);
    object.edit("spec").set("conversion", webhook::conversion_settings(around().registration, ""));
    return true;
  }

  void write(const Json& live, Json wanted, const os::CancelScope& scope) const override {
    object().patch(live, wanted, scope);
  }
};

}  // namespace

std::vector<std::unique_ptr<Signpost>> Signpost::all_of(const Surroundings& surroundings) {
  std::vector<std::unique_ptr<Signpost>> signposts;
  signposts.reserve(surroundings.registration.converted_crds.size() + 2);
  for (const std::string& name : surroundings.registration.converted_crds) {
    signposts.push_back(std::make_unique<ConvertedCrd>(surroundings, name));
  }
  for (const bool mutating : {true, false})
    signposts.push_back(std::make_unique<Configuration>(surroundings, mutating));
  return signposts;
}

}  // namespace davit::registration
