#include "operator/api/names.hpp"

#include <davit/names.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <charconv>

namespace kuberik {
namespace {

using davit::concat;

constexpr std::string_view delete_suffix = "delete";

// Converts the first `limit` bytes of any string into a valid part of a DNS label.
std::string dns_safe(std::string_view text, std::size_t limit) {
  std::string safe = davit::lower_case(text.substr(0, limit));
  std::ranges::replace_if(safe, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '-');
  safe.erase(safe.find_last_not_of('-') + 1);
  safe.erase(0, safe.find_first_not_of('-'));
  return safe.empty() ? "x" : safe;
}

}  // namespace

std::string group_kind(std::string_view api_version, std::string_view kind) {
  const std::string_view group = davit::group_of(api_version);
  return concat(kind, group.empty() ? "" : ".", group);
}

bool is_disallowed_kind(std::string_view api_version, std::string_view kind) {
  const std::string name = group_kind(api_version, kind);
  return name == "Secret" || name == "Event" || name == "Event.events.k8s.io" ||
         davit::group_of(api_version) == davit::group_of(play_kind.api_version);
}

std::string finalizer_of(std::string_view movie_uid) {
  return concat(finalizer_prefix, movie_uid);
}

std::vector<std::string> movie_finalizers_on(const Json& object) {
  constexpr std::size_t uid_size = 36;
  std::vector<std::string> found;
  for (const Json& finalizer : object["metadata"]["finalizers"].items()) {
    const std::string_view name = finalizer.as_string();
    if (name.starts_with(finalizer_prefix) && name.size() == finalizer_prefix.size() + uid_size)
      found.emplace_back(name);
  }
  return found;
}

std::optional<TargetRef> target_of(const Json& play) {
  const Json& play_annotations = play["metadata"]["annotations"];
  const auto parts = davit::split(play_annotations[annotations::object].as_string(), '/');
  if (parts.size() != 2) return std::nullopt;
  return TargetRef{play_annotations[annotations::api_version].as_string(), parts[0], parts[1]};
}

std::string play_name(std::string_view movie, std::string_view movie_uid, std::string_view object_uid,
                      RunNumber run) {
  std::string_view beginning = movie.substr(0, 30);
  // A dash follows, and no dot-separated part of a DNS subdomain may begin with a dash.
  if (beginning.ends_with('.')) beginning.remove_suffix(1);
  return concat(beginning, "-", davit::short_hash(concat(movie_uid, "/", object_uid), 10), "-",
                run == delete_run ? concat(delete_suffix) : concat(run));
}

RunNumber run_of(std::string_view play) {
  const std::string_view suffix = play.substr(play.rfind('-') + 1);
  if (suffix == delete_suffix) return delete_run;
  RunNumber run = 0;
  const char* const stop = std::from_chars(suffix.data(), suffix.data() + suffix.size(), run).ptr;
  return stop == suffix.data() + suffix.size() ? run : 0;
}

std::string job_name(const Json& play, std::string_view frame, std::string_view key) {
  return concat(dns_safe(name_of(play), 29), "-", dns_safe(frame, 16), "-",
                davit::short_hash(concat(play["metadata"]["uid"].as_string(), "/", key), 16));
}

}  // namespace kuberik
