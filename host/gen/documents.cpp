#include "gen/documents.hpp"

#include "config/schema.hpp"
#include "config/yaml_input.hpp"
#include "crds/crd_check.hpp"
#include "gen/built_ins.hpp"
#include "gen/schema_reader.hpp"

#include <davit/kind.hpp>
#include <davit/text.hpp>

#include <charconv>
#include <deque>
#include <map>

namespace davit::gen {
namespace {

Json json_at(const Place& place) {
  return config::to_json(place.node, place.file, config::Scalars::Kubectl);
}

// Throws for the first mistake that `davit check` would report, with the line of the key that has it.
void check_crd(const Json& expanded, const Place& crd) {
  const std::vector<crds::Mistake> mistakes = crds::mistakes_in_crd(expanded);
  if (mistakes.empty()) return;
  const config::Node* node = &crd.node;
  int line = node->line;
  for (const std::string& key : mistakes.front().path) {
    std::size_t index = node->items.size();
    std::from_chars(key.data(), key.data() + key.size(), index);
    const config::Node::Entry* const entry = node->find(key);
    if (!entry && index >= node->items.size()) break;
    node = entry ? &entry->value : &node->items[index];
    line = entry ? entry->line : node->line;
  }
  const bool is_reference = mistakes.front().path.back() == "$ref";
  throw config::invalid(
      crd.file, line,
      is_reference ? concat("$ref must be one of ", names_of_built_ins()) : mistakes.front().to_string());
}

// Checks the innermost settings first, so that an error has the line of the setting that causes it. `name` is
// empty for the whole schema.
void check_settings(const Place& schema, std::string_view name = {}) {
  for (const config::Node::Entry& property : schema["properties"].node.entries)
    check_settings({property.value, schema.file}, property.key);
  const Json json = json_at(schema);
  try {
    config::check_schema(name.empty() ? json : Json{{"type", "object"}, {"properties", {{name, json}}}});
  } catch (const Error& error) {
    schema.refuse(error.what());
  }
}

// A CRD that came from `kubectl get` has a status and a UID, which the API server would not take back.
std::string installable_crd(const Place& place) {
  Json crd = json_at(place);
  const Json stored = crd.erase("metadata");
  crd.erase("status");
  for (const char* const field : {"name", "labels", "annotations"}) {
    if (stored.contains(field)) crd.edit("metadata").set(field, stored[field]);
  }
  for (Json& version : crd.edit("spec").edit("versions").edit_items()) {
    if (version["schema"].contains("openAPIV3Schema"))
      expand_built_ins(version.edit("schema").edit("openAPIV3Schema"));
  }
  check_crd(crd, place);
  return crd.dump();
}

std::string api_version_at(const Place& group_version_kind) {
  const std::string& group = group_version_kind["group"].node.text;
  return concat(group, group.empty() ? "" : "/", group_version_kind.required_text("version"));
}

// Returns the kinds that an OpenAPI document lets a client list, by apiVersion and name. Only the paths give
// a kind's plural and scope.
std::map<std::pair<std::string, std::string>, KindFacts> listed_kinds(const Place& document) {
  std::map<std::pair<std::string, std::string>, KindFacts> kinds;
  const Place paths = document["paths"];
  for (const config::Node::Entry& path : paths.node.entries) {
    const Place get = Place{path.value, document.file}["get"];
    if (get["x-kubernetes-action"].node.text != "list") continue;
    const Place kind = get["x-kubernetes-group-version-kind"];
    const KindFacts named{
        .api_version = api_version_at(kind), .name = kind.required_text("kind"), .is_cluster_scoped = true};
    KindFacts& facts = kinds.try_emplace({named.api_version, named.name}, named).first->second;
    facts.plural = path.key.substr(path.key.rfind('/') + 1);
    facts.is_cluster_scoped &= path.key.find("{namespace}") == std::string::npos;
    facts.has_status_subresource |= paths[path.key + "/{name}/status"].exists();
  }
  return kinds;
}

class Reader {
 public:
  explicit Reader(Model& model) : schemas_(model) {}

  void read(const Input& input) {
    const auto& documents = files_.emplace_back(config::parse_yaml(input.bytes, input.file));
    if (input.role == Input::Role::Settings) return read_settings(documents, input.file);
    std::size_t found = 0;
    for (const config::Node& document : documents) found += read_document({document, input.file}, input.role);
    if (found == 0)
      throw config::invalid(input.file, 1,
                            "found no CustomResourceDefinition, and no kind in an OpenAPI 3 document");
  }

  /// Reads the kinds, now that all their names and all the schemas of the OpenAPI documents are known.
  void finish() {
    for (const auto& [schema, facts] : crd_versions_) schemas_.read_crd_version(schema, facts);
    for (const std::string& name : open_api_kinds_) schemas_.read_defined(name);
  }

 private:
  void read_settings(const std::vector<config::Node>& documents, std::string_view file) {
    if (documents.size() != 1) throw config::invalid(file, 1, "the schema of settings must be one document");
    const Place place{documents.front(), file};
    require_unique_name(place, "", "Settings");
    const Json schema = json_at(place);
    schemas_.read_settings(place, escape_for_yaml(schema.dump()));
    check_settings(place);
  }

  // Returns how many kinds it found. Other documents are skipped, so that an installer's whole file can be
  // given.
  std::size_t read_document(const Place& document, Input::Role role) {
    if (document.node.kind != config::Node::Kind::Mapping) return 0;
    if (document["openapi"].exists()) return define_open_api(document);
    if (document["kind"].node.text == "CustomResourceDefinition") return read_crd(document, role);
    std::size_t found = 0;
    for (const config::Node& item : document["items"].node.items)
      found += read_document({item, document.file}, role);
    return found;
  }

  std::size_t define_open_api(const Place& document) {
    const auto kinds = listed_kinds(document);
    for (const config::Node::Entry& entry : document["components"]["schemas"].node.entries) {
      const Place schema{entry.value, document.file};
      schemas_.define(entry.key, schema);
      for (const config::Node& item : schema["x-kubernetes-group-version-kind"].node.items) {
        const Place kind{item, document.file};
        const auto found = kinds.find({api_version_at(kind), kind.required_text("kind")});
        if (found == kinds.end()) continue;
        schemas_.define_kind(entry.key, found->second);
        open_api_kinds_.push_back(entry.key);
      }
    }
    return kinds.size();
  }

  std::size_t read_crd(const Place& crd, Input::Role role) {
    if (crd["apiVersion"].node.text != "apiextensions.k8s.io/v1")
      crd.refuse("the apiVersion of a CustomResourceDefinition must be apiextensions.k8s.io/v1");
    const Place spec = crd["spec"];
    if (!spec.exists()) crd.refuse("spec is required");
    if (!spec["names"].exists()) spec.refuse("names is required");
    if (spec["versions"].node.items.empty()) spec.refuse("versions must be a list of at least one version");
    const std::string& scope = spec.required_text("scope");
    if (scope != "Cluster" && scope != "Namespaced")
      spec["scope"].refuse("scope must be Cluster or Namespaced");

    // Another project's CRD is not checked, since it is not the user's to correct, and may be for a newer
    // Kubernetes.
    const std::string installed = role == Input::Role::Own ? installable_crd(crd) : "";
    for (const config::Node& item : spec["versions"].node.items) {
      const Place version{item, crd.file};
      const KindFacts facts{
          .api_version = concat(spec.required_text("group"), "/", version.required_text("name")),
          .name = spec["names"].required_text("kind"),
          .plural = spec["names"].required_text("plural"),
          .is_cluster_scoped = scope == "Cluster",
          .has_status_subresource = version["subresources"]["status"].exists(),
          .crd = installed,
          .is_preferred = version["storage"].is_true()};
      require_unique_name(version, version_of(facts.api_version), facts.name);
      if (facts.is_preferred) require_unique_name(version, "", facts.name);
      schemas_.reserve_name(facts);
      crd_versions_.emplace_back(version["schema"]["openAPIV3Schema"], facts);
    }
    return 1;
  }

  void require_unique_name(const Place& version, std::string_view package, const std::string& kind) {
    const auto [earlier, is_new] =
        crd_kinds_.try_emplace(concat(package, "/", kind), concat(version.file, ":", version.node.line));
    if (!is_new)
      version.refuse(concat("a struct named ", quote(kind), " is also defined at ", earlier->second));
  }

  SchemaReader schemas_;
  // The reader's definitions point into these documents.
  std::deque<std::vector<config::Node>> files_;
  std::vector<std::pair<Place, KindFacts>> crd_versions_;
  std::vector<std::string> open_api_kinds_;
  std::map<std::string, std::string> crd_kinds_;
};

}  // namespace

void read_inputs(const std::vector<Input>& inputs, Model& model) {
  Reader reader(model);
  for (const Input& input : inputs) reader.read(input);
  reader.finish();
}

}  // namespace davit::gen
