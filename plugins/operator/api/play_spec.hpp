/// Parses and validates the spec of a Play. The validating webhook and the reconcilers share this code.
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
// The next three limits ensure that a Play fits in etcd together with its input and its final status.
inline constexpr std::size_t max_spec_bytes = std::size_t{256} << 10U;
inline constexpr std::size_t max_frames = 1024;
inline constexpr std::size_t max_key_bytes = std::size_t{64} << 10U;
// Jobs need limits of their own. A small spec can yield large Jobs, because every container gets every var,
// and one frame can become many Jobs.
inline constexpr std::size_t max_job_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t max_bytes_of_all_jobs = std::size_t{64} << 20U;

struct Frame {
  std::string name;
  Json action;  ///< The spec of the Job. It is null if the frame runs a story.
  std::string story;
  std::size_t copies = 1;
  /// An upper bound on the size, as JSON, of each of the frame's Jobs.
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
  /// The `valueFrom` if it refers to a ConfigMap or a Secret, and otherwise null. Only the kubelet resolves
  /// such a reference.
  Json reference;
};

struct PlaySpec {
  std::map<std::string, std::vector<Scene>, std::less<>> screenplays;
  std::vector<Var> vars;
  Json pvc_templates;
  /// The name of the screenplay to run. It is empty when the spec is a Movie's template.
  std::string entry;
};

/// Throws a `ConditionError` with the reason InvalidSpec and the path of the invalid field.
PlaySpec read_play(const Json& play);

// The next three functions report an invalid field as `Field` does: they throw a `davit::Error` with
// `Code::Invalid` and the field's path.

PlaySpec read_template(const Field& spec);

/// Returns the screenplay name in `field`, or `fallback` if the field is empty. The screenplay must exist.
std::string read_screenplay_name(const PlaySpec& play_spec, const Field& field,
                                 std::string_view fallback = {});

/// Validates the labels and annotations of a template, which will be copied to a Play or a PVC.
void check_copied_metadata(const Field& metadata);

/// Returns a map from name to value of all vars except those from a ConfigMap or a Secret. Throws a
/// `ConditionError` if the input is too large, or if a value cannot be passed in an environment variable.
Json resolve_vars(const PlaySpec& play_spec, const Json& play);

}  // namespace kuberik
