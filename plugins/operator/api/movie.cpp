#include "operator/api/movie.hpp"

#include "operator/api/play_spec.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/names.hpp>

#include <algorithm>
#include <tuple>

namespace kuberik {
namespace {

using davit::concat;

bool writes_status(const Json& entry) {
  return entry["writeStatus"].as_bool(entry["define"].as_bool());
}

bool is_api_version(std::string_view text) {
  const auto parts = davit::split(text, '/');
  return (parts.size() == 1 || (parts.size() == 2 && davit::is_dns_subdomain(parts[0]))) &&
         davit::is_dns_label(parts.back());
}

Entry read_entry(const Field& item, const PlaySpec& play_spec) {
  const std::string singular = davit::lower_case(item["kind"].text());
  Entry entry{.api_version = item["apiVersion"].text(),
              .kind = item["kind"].text(),
              .plural = item["plural"].text(singular + "s"),
              .define = item["define"].flag(),
              .write_status = writes_status(item.json()),
              .screenplay = read_screenplay_name(play_spec, item["screenplay"], default_screenplay)};
  item["apiVersion"].require(is_api_version(entry.api_version), "must be VERSION or GROUP/VERSION");
  item["kind"].require(davit::is_dns_label(singular), "must be the name of a kind, such as ConfigMap");
  if (entry.define) {
    item["define"].require(davit::group_of(entry.api_version) == defined_group,
                           concat("only kinds of ", defined_group, " can be defined"));
    item["plural"].require(davit::is_dns_label(entry.plural), "must be a DNS label");
  }
  if (!item["onDelete"].text().empty()) entry.on_delete = read_screenplay_name(play_spec, item["onDelete"]);
  if (const Field selector = item["selector"]; selector.present())
    entry.selector = selector.blaming([&] { return davit::Selector::from_json(selector.json()); });
  return entry;
}

void default_service_account(Json& screenplay, const std::string& service_account) {
  for (Json& scene : screenplay.edit("scenes").edit_items()) {
    for (Json& frame : scene.edit("frames").edit_items()) {
      if (frame["action"].is_null()) continue;
      Json& pod = frame.edit("action").edit("template").edit("spec");
      if (pod["serviceAccountName"].as_string().empty() && pod["serviceAccount"].as_string().empty()) {
        pod.set("serviceAccountName", service_account);
      }
    }
  }
}

Json base_play(const Json& object, const Movie& movie) {
  Json play = object["spec"]["template"];
  play.set("apiVersion", play_kind.api_version).set("kind", play_kind.name);
  Json& metadata = play.edit("metadata");
  metadata.set("namespace", movie.ns)
      .set("ownerReferences", Json::array({davit::controller_reference(object)}));
  metadata.edit("labels").set(labels::movie_uid, movie.uid);
  play.edit("spec").erase("input");
  for (Json& screenplay : play.edit("spec").edit("screenplays").edit_items())
    default_service_account(screenplay, movie.service_account);
  return play;
}

void check_bytes(const Field& field, std::size_t max_bytes) {
  field.require(field.json().dump().size() <= max_bytes, concat("must have at most ", max_bytes, " bytes"));
}

Movie read_spec(const Json& object) {
  const Field spec(object["spec"], "spec");
  Movie movie = movie_without_entries(object);
  movie.service_account = spec["serviceAccountName"].text("default");
  spec["serviceAccountName"].require(davit::is_dns_subdomain(movie.service_account),
                                     "must be the name of a ServiceAccount");

  check_bytes(spec["operates"], max_entries_bytes);
  check_bytes(spec["template"]["metadata"], max_template_metadata_bytes);
  check_copied_metadata(spec["template"]["metadata"]);
  const Field play = spec["template"]["spec"];
  const PlaySpec play_spec = read_template(play);
  for (const Field& item : spec["operates"].items(max_entries)) {
    Entry entry = read_entry(item, play_spec);
    item.require(!movie.entry_for(entry.group_kind()), concat(entry.group_kind(), " is operated twice"));
    movie.entries.push_back(std::move(entry));
  }
  if (movie.entries.empty()) read_screenplay_name(play_spec, play["entry"], default_screenplay);
  const Json base = base_play(object, movie);
  // Validate the spec again, because adding the ServiceAccount's name to each frame has made it larger.
  read_template(Field(base["spec"], "spec.template.spec"));
  movie.play = base.dump();
  return movie;
}

}  // namespace

const Entry* Movie::entry_for(std::string_view group_kind) const {
  const auto found = std::ranges::find(entries, group_kind, &Entry::group_kind);
  return found == entries.end() ? nullptr : &*found;
}

Movie movie_without_entries(const Json& object) {
  const Json& metadata = object["metadata"];
  const auto count = [&](std::string_view field) {
    return static_cast<std::size_t>(std::max<std::int64_t>(object["spec"][field].as_int(), 0));
  };
  return {.ns = std::string(metadata["namespace"].as_string()),
          .name = std::string(name_of(object)),
          .uid = std::string(metadata["uid"].as_string()),
          .generation = metadata["generation"].as_int(),
          .max_concurrent_plays = count("maxConcurrentPlays"),
          .successful_history_limit = count("successfulJobsHistoryLimit"),
          .failed_history_limit = count("failedJobsHistoryLimit")};
}

Movie read_movie(const Json& object) {
  return as_invalid_spec([&] { return read_spec(object); });
}

bool was_accepted(const Json& movie) {
  const Json& reason = davit::find_condition(movie["status"], "Ready")["reason"];
  return reason.is_string() && reason != reasons::not_admitted && reason != reasons::invalid_spec &&
         movie["status"]["observedGeneration"] == movie["metadata"]["generation"];
}

bool writes_status_first(const Json& other, const Json& movie, std::string_view group_kind) {
  // Creation timestamps have a resolution of one second. In a tie, a Movie that is already Ready wins.
  const auto precedence = [](const Json& one) {
    return std::tuple(one["metadata"]["creationTimestamp"].as_string(),
                      !davit::is_condition_true(one["status"], "Ready"), name_of(one));
  };
  const auto writes_same_status = [&](const Json& entry) {
    return writes_status(entry) &&
           kuberik::group_kind(entry["apiVersion"].as_string(), entry["kind"].as_string()) == group_kind;
  };
  return name_of(other) != name_of(movie) && !other["metadata"].contains("deletionTimestamp") &&
         precedence(other) < precedence(movie) &&
         std::ranges::any_of(other["spec"]["operates"].items(), writes_same_status);
}

Json desired_crd(const Entry& entry) {
  const auto column = [](std::string_view name, std::string_view type, std::string_view path) {
    return Json{{"name", name}, {"type", type}, {"jsonPath", path}};
  };
  const Json version{
      {"name", davit::version_of(entry.api_version)},
      {"served", true},
      {"storage", true},
      {"subresources", {{"status", Json::object()}}},
      {"schema", {{"openAPIV3Schema", {{"type", "object"}, {"x-kubernetes-preserve-unknown-fields", true}}}}},
      {"additionalPrinterColumns",
       Json::array({column("Phase", "string", ".status.phase"), column("Play", "string", ".status.play"),
                    column("Age", "date", ".metadata.creationTimestamp")})}};
  return {{"apiVersion", crd_kind.api_version},
          {"kind", crd_kind.name},
          {"metadata",
           {{"name", concat(entry.plural, ".", defined_group)}, {"labels", {{labels::managed_by, "davit"}}}}},
          {"spec",
           {{"group", defined_group},
            {"scope", "Namespaced"},
            {"names",
             {{"kind", entry.kind},
              {"listKind", entry.kind + "List"},
              {"singular", davit::lower_case(entry.kind)},
              {"plural", entry.plural}}},
            {"versions", Json::array({version})}}}};
}

}  // namespace kuberik
