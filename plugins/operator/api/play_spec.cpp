#include "operator/api/play_spec.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>

#include <algorithm>
#include <set>

namespace kuberik {
namespace {

using davit::concat;
using davit::quote;

constexpr std::size_t max_name_bytes = 253;
// Linux does not start a program if one "NAME=value" in its environment is longer than this.
constexpr std::size_t max_variable_bytes = (std::size_t{128} << 10U) - 1;

class UniqueNames {
 public:
  std::string add(const Field& field, std::string_view fallback = {}) {
    std::string name = field.text(fallback);
    // Slashes are not allowed, because they separate the names in a frame's key, such as "scene/frame".
    field.require(!name.empty() && name.size() <= max_name_bytes && name.find('/') == std::string::npos,
                  "must have 1 to 253 bytes, and no slash");
    if (!names_.insert(name).second) field.refuse(concat(quote(name), " is used twice"));
    return name;
  }

 private:
  std::set<std::string> names_;
};

bool is_config_map_key(std::string_view name) {
  const auto is_allowed_char = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' ||
           c == '_' || c == '.';
  };
  return !name.empty() && name.size() <= max_name_bytes && std::ranges::all_of(name, is_allowed_char) &&
         name != "." && !name.starts_with("..");
}

void read_source(const Field& from, Var& var) {
  from.require(from.json().size() == 1,
               "must have exactly one of configMapKeyRef, secretKeyRef and inputRef");
  if (from.json().contains("inputRef")) {
    const Field path = from["inputRef"]["gjsonPath"];
    path.blaming([&, text = path.text()] { var.path.emplace(text); });
    return;
  }
  const Field reference = from[from.json().members().front().key];
  reference["name"].require(davit::is_dns_subdomain(reference["name"].text()),
                            "must be the name of an object");
  reference["key"].require(is_config_map_key(reference["key"].text()),
                           "must consist of letters, digits, -, _ and .");
  var.reference = from.json();
}

std::vector<Var> read_vars(const Field& list) {
  std::vector<Var> vars;
  UniqueNames names;
  for (const Field& item : list.items(max_vars)) {
    const Field name = item["name"];
    Var& var = vars.emplace_back(Var{names.add(name), item["value"].text()});
    name.require(is_config_map_key(var.name) && (var.name.front() < '0' || var.name.front() > '9'),
                 "must consist of letters, digits, -, _ and ., and not begin with a digit");
    for (const std::string_view own :
         {variables::copy_index, variables::event, variables::object_name, variables::object_namespace}) {
      name.require(var.name != own, "is reserved");
    }
    if (item["valueFrom"].present()) read_source(item["valueFrom"], var);
  }
  return vars;
}

Json read_condition(const Field& condition, const std::vector<Var>& vars) {
  for (const Field& alternative : condition.items()) {
    for (const Var& var : vars) {
      if (!var.reference.is_null() && alternative.json().contains(var.name)) {
        alternative[var.name].refuse("a condition cannot use a var from a ConfigMap or a Secret");
      }
    }
  }
  return condition.json();
}

void check_volume_name(const Field& name) {
  name.require(name.json() != volumes::vars && name.json() != volumes::input, "is reserved");
}

// Validates only the parts of the Job spec that the plugin modifies. The API server validates the rest when
// the Job is created.
void check_action(const Field& action) {
  const Field labels = action["template"]["metadata"]["labels"];
  labels.require(!labels[labels::play].present(), concat(labels::play, " is reserved"));
  const Field pod = action["template"]["spec"];
  pod["containers"].require(!pod["containers"].json().empty(), "must have a container");
  for (const Field& volume : pod["volumes"].items()) check_volume_name(volume["name"]);
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const Field& container : pod[list].items()) {
      for (const std::string_view edited : {"env", "volumeMounts"})
        static_cast<void>(container[edited].items());
    }
  }
}

// Returns an upper bound on the size of the Job that `desired_job` would build from an action, without
// building it.
std::size_t job_bytes(const Json& action, const std::vector<Var>& vars) {
  // This covers the Job's metadata and volumes, assuming the longest names and the most PVCs.
  constexpr std::size_t added_to_job = 12'000;
  // This covers a container's name, its two volume mounts and the reserved environment variables.
  constexpr std::size_t added_to_container = 1000;
  // This covers a var's entry in `env` apart from the var's name, and includes the name of the Play's
  // ConfigMap.
  constexpr std::size_t added_to_var = 136;

  std::size_t env = 0;
  for (const Var& var : vars)
    env += added_to_var + (2 * var.name.size()) + (var.reference.is_null() ? 0 : var.reference.dump().size());
  const Json& pod = action["template"]["spec"];
  const std::size_t containers = pod["containers"].size() + pod["initContainers"].size();
  // `env` is counted one extra time, because the projected volume of the vars lists them too.
  return added_to_job + action.dump().size() + env + (containers * (added_to_container + env));
}

Frame read_frame(const Field& item, std::string name, const std::vector<Var>& vars) {
  const Field copies = item["copies"];
  copies.require(copies.json().as_int() >= 0 && copies.json().as_int() <= max_copies,
                 concat("must be from 0 to ", max_copies));
  Frame frame{.name = std::move(name),
              .action = item["action"].json(),
              .story = item["story"].text(),
              .copies = static_cast<std::size_t>(std::max<std::int64_t>(copies.json().as_int(), 1)),
              .ignore_errors = item["ignoreErrors"].flag(),
              .skip_condition = read_condition(item["skipCondition"], vars)};
  item.require(frame.action.is_null() != frame.story.empty(), "must have exactly one of action and story");
  if (frame.story.empty()) {
    check_action(item["action"]);
    frame.job_bytes = job_bytes(frame.action, vars);
    item["action"].require(
        frame.job_bytes <= max_job_bytes,
        concat("its Job would have more than ", max_job_bytes,
               " bytes, because each container gets every var; use fewer containers or vars"));
  } else {
    copies.require(frame.copies == 1, "a story cannot have copies");
  }
  return frame;
}

std::vector<Scene> read_scenes(const Field& list, const std::vector<Var>& vars) {
  std::vector<Scene> scenes;
  UniqueNames scene_names;
  for (const Field& item : list.items(max_frames)) {
    Scene& scene = scenes.emplace_back(
        Scene{.name = scene_names.add(item["name"]),
              .ignore_errors = item["ignoreErrors"].flag() || item["ignore_errors"].flag(),
              .pass = read_condition(item["pass"], vars)});
    UniqueNames frame_names;
    for (const Field& frame : item["frames"].items(max_frames)) {
      scene.frames.push_back(
          read_frame(frame, frame_names.add(frame["name"], concat(scene.frames.size())), vars));
    }
  }
  return scenes;
}

Json read_pvc_templates(const Field& list) {
  UniqueNames names;
  for (const Field& item : list.items(max_pvc_templates)) {
    const Field name = item["metadata"]["name"];
    name.require(davit::is_dns_label(names.add(name)), "must be a DNS label");
    check_volume_name(name);
    check_copied_metadata(item["metadata"]);
  }
  return list.json();
}

// Checks the limits that apply to a screenplay once its stories and copies are expanded, and rejects cycles
// of stories. Each screenplay is measured only once, so the check is fast however large the expansion would
// be.
class SizeChecker {
 public:
  SizeChecker(const PlaySpec& play_spec, const std::vector<Field>& screenplays) : play_spec_(play_spec) {
    for (const Field& screenplay : screenplays) fields_.emplace(screenplay["name"].text(), screenplay);
  }

  void check() {
    for (const auto& [name, field] : fields_) measure(name);
  }

 private:
  // The size of a screenplay with its stories and copies expanded.
  struct ExpandedSize {
    std::size_t frames = 0;
    std::size_t key_bytes = 0;
    std::size_t job_bytes = 0;
    std::size_t depth = 0;
  };

  ExpandedSize measure(const std::string& name) {
    if (const auto known = sizes_.find(name); known != sizes_.end()) return known->second;
    const Field& field = fields_.at(name);
    const std::vector<Scene>& scenes = play_spec_.screenplays.at(name);
    const std::vector<Field> scene_fields = field["scenes"].items();

    stack_.push_back(name);
    ExpandedSize expanded;
    for (std::size_t i = 0; i < scenes.size(); ++i) add_scene(expanded, scenes[i], scene_fields[i]);
    stack_.pop_back();

    field.require(expanded.frames <= max_frames,
                  concat("expands to more than ", max_frames, " frames with its stories and copies"));
    field.require(expanded.key_bytes <= max_key_bytes, concat("the keys of its frames total more than ",
                                                              max_key_bytes, " bytes; shorten the names"));
    field.require(expanded.job_bytes <= max_bytes_of_all_jobs,
                  concat("its Jobs would total more than ", max_bytes_of_all_jobs,
                         " bytes with its stories and copies"));
    return sizes_[name] = expanded;
  }

  void add_scene(ExpandedSize& expanded, const Scene& scene, const Field& field) {
    const std::vector<Field> frame_fields = field["frames"].items();
    // An empty scene counts as one frame, because evaluating it still takes time.
    if (scene.frames.empty()) ++expanded.frames;
    for (std::size_t i = 0; i < scene.frames.size(); ++i) {
      const Frame& frame = scene.frames[i];
      const ExpandedSize inner =
          frame.story.empty() ? ExpandedSize() : measure_story(frame_fields[i]["story"]);
      const std::size_t keys = frame.copies + inner.frames;
      expanded.frames += keys;
      expanded.key_bytes += keys * (scene.name.size() + frame.name.size() + 2) + inner.key_bytes;
      expanded.job_bytes += (frame.copies * frame.job_bytes) + inner.job_bytes;
      expanded.depth = std::max(expanded.depth, inner.depth);
    }
  }

  ExpandedSize measure_story(const Field& story) {
    const std::string name = read_screenplay_name(play_spec_, story);
    if (std::ranges::find(stack_, name) != stack_.end()) {
      story.refuse(concat("the stories form a cycle: ", davit::join(stack_, ", "), ", ", name));
    }
    const std::string too_deep = concat("stories are nested more than ", max_story_depth, " deep");
    story.require(stack_.size() <= max_story_depth, too_deep);
    ExpandedSize inner = measure(name);
    story.require(++inner.depth <= max_story_depth, too_deep);
    return inner;
  }

  const PlaySpec& play_spec_;
  std::map<std::string, Field> fields_;
  std::map<std::string, ExpandedSize> sizes_;
  std::vector<std::string> stack_;
};

Json parse_input(const Json& play) {
  const Field input(play["spec"]["input"], "spec.input");
  const std::string_view text = input.json().as_string();
  return input.blaming([&] { return text.empty() ? Json() : Json::parse(text); });
}

void check_input_size(const Json& play) {
  const Json& oversize = play["metadata"]["annotations"][annotations::oversize];
  const std::size_t size = play["spec"]["input"].as_string().size();
  if (oversize.is_null() && size <= max_input_bytes) return;
  throw ConditionError(reasons::input_too_large, concat("the input has ", oversize.as_string(concat(size)),
                                                        " bytes, and the limit is ", max_input_bytes));
}

// Checks the size of a spec without `input` and `entry`, which differ among the Plays of one Movie.
void check_size(const Field& spec) {
  std::size_t bytes = 0;
  for (const auto& [key, value] : spec.json().members())
    bytes += key == "input" || key == "entry" ? 0 : value.dump().size();
  spec.require(bytes <= max_spec_bytes, concat("must have at most ", max_spec_bytes, " bytes"));
}

}  // namespace

PlaySpec read_template(const Field& spec) {
  check_size(spec);
  PlaySpec play_spec{.vars = read_vars(spec["vars"]),
                     .pvc_templates = read_pvc_templates(spec["volumeClaimTemplates"])};
  const std::vector<Field> screenplays = spec["screenplays"].items();
  UniqueNames names;
  for (const Field& item : screenplays) {
    std::string name = names.add(item["name"]);
    play_spec.screenplays.emplace(std::move(name), read_scenes(item["scenes"], play_spec.vars));
  }
  SizeChecker(play_spec, screenplays).check();
  return play_spec;
}

PlaySpec read_play(const Json& play) {
  return as_invalid_spec([&] {
    Field(play["metadata"]["name"], "metadata.name")
        .require(name_of(play).size() <= 63, "must have at most 63 characters, since it becomes a label");
    const Field spec(play["spec"], "spec");
    PlaySpec play_spec = read_template(spec);
    play_spec.entry = read_screenplay_name(play_spec, spec["entry"], default_screenplay);
    // An input that is too large is never parsed. `resolve_vars` ends the Play with InputTooLarge instead.
    if (play["spec"]["input"].as_string().size() <= max_input_bytes) parse_input(play);
    return play_spec;
  });
}

std::string read_screenplay_name(const PlaySpec& play_spec, const Field& field, std::string_view fallback) {
  std::string name = field.text(fallback);
  if (!play_spec.screenplays.contains(name)) field.refuse(concat("no screenplay is named ", quote(name)));
  return name;
}

void check_copied_metadata(const Field& metadata) {
  for (const std::string_view map : {"labels", "annotations"}) {
    const Field entries = metadata[map];
    for (const auto& [key, value] : entries.json().members()) {
      entries[key].require(davit::is_label_key(key), "is not a valid key");
      entries[key].require(!key.starts_with(reserved_prefix), "is reserved");
      entries[key].require(map != "labels" || davit::is_label_value(value.as_string()),
                           "is not a valid label value");
    }
  }
}

Json resolve_vars(const PlaySpec& play_spec, const Json& play) {
  check_input_size(play);
  const bool reads_input =
      std::ranges::any_of(play_spec.vars, [](const Var& var) { return var.path.has_value(); });
  const Json input = reads_input ? as_invalid_spec([&] { return parse_input(play); }) : Json();
  Json values = Json::object();
  std::size_t total = 0;
  for (const Var& var : play_spec.vars) {
    if (!var.reference.is_null()) continue;
    std::string value = var.path ? var.path->read(input).value_or(var.value) : var.value;
    if (value.find('\0') != std::string::npos) {
      throw ConditionError(
          reasons::invalid_spec,
          concat("the var ", var.name, " contains a NUL byte, which an environment variable cannot hold"));
    }
    if (var.name.size() + 1 + value.size() > max_variable_bytes) {
      throw ConditionError(reasons::input_too_large, concat("the var ", var.name, " has ", value.size(),
                                                            " bytes, too many for an environment variable"));
    }
    total += value.size();
    if (total > max_input_bytes) {
      throw ConditionError(reasons::input_too_large,
                           concat("the vars total more than ", max_input_bytes, " bytes"));
    }
    values.set(var.name, std::move(value));
  }
  return values;
}

}  // namespace kuberik
