/// The spec of a Play, read and checked. Admission and the engine both go through here.
#pragma once

#include "operator/api/input_path.hpp"
#include "operator/api/names.hpp"
#include "operator/api/reasons.hpp"

#include <davit/field.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kuberik {

using davit::Field;

inline constexpr std::int64_t max_copies = 256;
inline constexpr std::size_t max_story_depth = 8;
inline constexpr std::size_t max_vars = 256;
inline constexpr std::size_t max_pvc_templates = 32;
// With these three, a Play fits in etcd together with its input and its final status.
inline constexpr std::size_t max_spec_bytes = std::size_t{256} << 10U;
inline constexpr std::size_t max_frames = 1024;
inline constexpr std::size_t max_key_bytes = std::size_t{64} << 10U;
// Every container is given every var, and a frame can become many Jobs, so these do not follow from the
// above.
inline constexpr std::size_t max_job_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t max_bytes_of_all_jobs = std::size_t{64} << 20U;

struct Frame {
  std::string name;
  Json action;  ///< Null for a story.
  std::string story;
  std::size_t copies = 1;
  /// An upper bound on the JSON text of each of its Jobs.
  std::size_t job_bytes = 0;
  bool ignore_errors = false;
  Json skip_condition;
};

struct Scene {
  std::string name;
  std::vector<Frame> frames;
  bool ignore_errors = false;
  Json pass;
};

struct Var {
  std::string name;
  std::string value;
  std::optional<InputPath> path;
  /// A `valueFrom` that only the kubelet resolves, or null.
  Json reference;
};

struct PlaySpec {
  std::map<std::string, std::vector<Scene>, std::less<>> screenplays;
  std::vector<Var> vars;
  Json pvc_templates;
  /// Unset in a Movie's template.
  std::string entry;
};

/// Throws a `ConditionError` that names the field.
PlaySpec read_play(const Json& play);

// These throw as a `Field` does.

PlaySpec read_template(const Field& spec);

/// The screenplay that `field` names, which must exist.
std::string read_screenplay_name(const PlaySpec& play_spec, const Field& field,
                                 std::string_view fallback = {});

/// Checks the labels and annotations that are to be copied to another object.
void check_copied_metadata(const Field& metadata);

/// A map of the vars that are no references to their values. Throws a `ConditionError` if a container could
/// not be given them, or the input.
Json resolve_vars(const PlaySpec& play_spec, const Json& play);

}  // namespace kuberik
