#include "registration/replaced_conversion.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

namespace davit::registration {
namespace {

// The annotation's value is a JSON object with these keys:
//   conversion  the `spec.conversion` that was replaced
//   converter   the host that converted the CRD before, if one did
//   lease       the Lease under which it was replaced
//   endpoint    the Service or URL that replaced it
constexpr std::string_view record_annotation = "davit/replaced-conversion";

// Returns null if the record is absent or damaged.
Json record_on(const Json& crd) {
  try {
    Json record = Json::parse(annotation(crd, record_annotation));
    return record["conversion"].is_object() ? record : Json();
  } catch (const Error&) {
    return {};
  }
}

// The `caBundle` is left out, because another program may go on injecting its own.
Json endpoint_of(const Json& conversion) {
  const Json& config = conversion["webhook"]["clientConfig"];
  return config.contains("url") ? config["url"] : config["service"];
}

}  // namespace

void record_replaced_conversion(Json& crd, const Json& wanted, std::string_view host,
                                std::string_view lease) {
  Json record = record_on(crd);
  const Json present = endpoint_of(crd["spec"]["conversion"]);
  const std::string_view converter = annotation(crd, converter_annotation);
  const bool is_davits = present == endpoint_of(wanted) ||
                         (record.is_null() ? converter == host : present == record["endpoint"]);
  if (!is_davits) {
    record = {{"conversion", crd["spec"]["conversion"]}};
    if (!converter.empty() && converter != host) record.set("converter", converter);
  }
  if (record.is_null()) return;
  annotate(crd, record_annotation, record.set("lease", lease).set("endpoint", endpoint_of(wanted)).dump());
  crd.edit("metadata").edit("labels").set(restorer_label, host);
}

std::string lease_of_replaced_conversion(const Json& crd) {
  return std::string(record_on(crd)["lease"].as_string());
}

void restore_replaced_conversion(Json& crd) {
  const Json record = record_on(crd);
  const bool is_as_written = endpoint_of(crd["spec"]["conversion"]) == record["endpoint"];
  if (record.is_object() && is_as_written) crd.edit("spec").set("conversion", record["conversion"]);
  if (annotation(crd, converter_annotation) == crd["metadata"]["labels"][restorer_label].as_string()) {
    crd.edit("metadata").edit("annotations").erase(converter_annotation);
    crd.edit("metadata").edit("annotations").erase(release_annotation);
    if (record.contains("converter")) annotate(crd, converter_annotation, record["converter"].as_string());
  }
  forget_replaced_conversion(crd);
}

void forget_replaced_conversion(Json& crd) {
  if (!crd["metadata"]["labels"].contains(restorer_label)) return;
  crd.edit("metadata").edit("labels").erase(restorer_label);
  crd.edit("metadata").edit("annotations").erase(record_annotation);
}

}  // namespace davit::registration
