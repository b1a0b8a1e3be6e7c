#include "fixture.hpp"

#include <davit/patch.hpp>

#include <algorithm>
#include <iostream>

namespace davit::test {
namespace {

// Every host has the same name and namespace, so that each takes over the CRDs and webhooks of the one
// before.
constexpr std::string_view host_namespace = "default";

Json expand(std::string_view text) {
  constexpr std::string_view word = "ACTION";
  std::string whole(text);
  for (auto at = whole.find(word); at != std::string::npos; at = whole.find(word))
    whole.replace(at, word.size(), "{template: {spec: {containers: [{image: 'busybox:1.36'}]}}}");
  return yaml(whole);
}

std::string_view group_path(std::string_view resource) {
  if (resource == "movies" || resource == "plays") return "/apis/core.kuberik.io/v1alpha1";
  if (resource == "jobs") return "/apis/batch/v1";
  for (const std::string_view core : {"configmaps", "events", "persistentvolumeclaims", "pods", "services"}) {
    if (resource == core) return "/api/v1";
  }
  return "/apis/extensions.kuberik.io/v1";
}

}  // namespace

void OperatorTest::SetUp() {
  grant("[{apiGroups: [extensions.kuberik.io, ''], resources: ['*'], verbs: [get, list, watch, patch]}]");
  start();
}

// Deletes the test's Movies, because the next test's host would otherwise keep checking them.
void OperatorTest::TearDown() {
  if (!host || !host->process().running()) return;
  cluster.remove(path("movies"));
  EXPECT_TRUE(eventually([&] { return names("movies"); }, testing::IsEmpty()));
}

HostOptions OperatorTest::options(std::string_view changes) const {
  static const std::uint16_t port = free_port();
  Json config = yaml(R"(
      name: davit
      leaderElection: {enabled: false}
      plugins: {operator: {config: {crdNamespaces: ['*'], recheckInterval: 1s}}})");
  config.set("admission", admission_on(port));
  return {.config = apply_merge_patch(config, yaml(changes)),
          .ns = std::string(host_namespace),
          .cluster = connection};
}

void OperatorTest::start(std::string_view changes) {
  host.reset();
  host.emplace(cluster, options(changes));
  cluster.wait_for_crd("movies.core.kuberik.io");
  cluster.wait_for_crd("plays.core.kuberik.io");
  await_webhook();
}

void OperatorTest::restart() {
  host->start();
  await_webhook();
}

void OperatorTest::disable_plugin() {
  host->stop();
  for (const std::string_view type : {"mutating", "validating"})
    cluster.remove(concat("/apis/admissionregistration.k8s.io/v1/", type, "webhookconfigurations/davit"));
  must(eventually([&] { return probe("screenplays: []"); }, testing::StartsWith("{")));
}

std::string OperatorTest::probe(std::string_view spec) {
  try {
    return cluster.create(path("plays") + "?dryRun=All", manifest("Play", "probe", spec)).dump();
  } catch (const Error& error) {
    return error.what();
  }
}

void OperatorTest::await_webhook() {
  must(eventually([&] { return probe("screenplays: []"); }, testing::HasSubstr("no screenplay is named")));
  must(
      eventually([&] { return probe("screenplays: [{name: main}]"); }, testing::HasSubstr("davit/admitted")));
}

void OperatorTest::grant(std::string_view rules) {
  cluster.apply_yaml(concat(R"(
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: movie}, rules: )",
                            rules, R"(}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: movie}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: movie}
subjects: [{kind: ServiceAccount, name: default}])"),
                     ns);
}

std::string OperatorTest::path(std::string_view resource, std::string_view name) const {
  return concat(group_path(resource), "/namespaces/", ns, "/", resource, name.empty() ? "" : "/", name);
}

Json OperatorTest::get(std::string_view resource, std::string_view name) const {
  return cluster.get(path(resource, name));
}

std::vector<std::string> OperatorTest::names(std::string_view resource) const {
  std::vector<std::string> found;
  for (const Json& object : cluster.list(path(resource)))
    found.emplace_back(object["metadata"]["name"].as_string());
  return found;
}

testing::AssertionResult OperatorTest::is_deleted(std::string_view resource, std::string_view name) const {
  return eventually([&] { return get(resource, name); }, Json());
}

Json OperatorTest::manifest(std::string_view kind, std::string_view name, std::string_view spec) {
  const bool core = kind == "Movie" || kind == "Play";
  return {{"apiVersion", core ? "core.kuberik.io/v1alpha1" : "extensions.kuberik.io/v1"},
          {"kind", kind},
          {"metadata", {{"name", name}}},
          {"spec", expand(spec)}};
}

Json OperatorTest::create_play(std::string_view name, std::string_view spec) {
  return cluster.create(path("plays"), manifest("Play", name, spec));
}

Json OperatorTest::movie_manifest(std::string_view name, std::string_view operates,
                                  std::string_view changes) {
  Json object = manifest("Movie", name, R"(
      template:
        spec:
          screenplays:
            - {name: main, scenes: [{name: s, frames: [{name: f, action: ACTION}]}]}
            - {name: bye, scenes: [{name: s, frames: [{name: f, action: ACTION}]}]})");
  object.edit("spec").set("operates", yaml(operates));
  return apply_merge_patch(object, {{"spec", expand(changes)}});
}

void OperatorTest::create_movie(std::string_view entry, std::string_view changes, std::string_view name) {
  const Json widgets = yaml("{apiVersion: extensions.kuberik.io/v1, kind: Widget, define: true}");
  cluster.create(
      path("movies"),
      movie_manifest(name, Json::array({apply_merge_patch(widgets, yaml(entry))}).dump(), changes));
  must(has_reason("Watching", name));
}

Json OperatorTest::apply_widget(std::string_view name, int size) {
  return cluster.apply(manifest("Widget", name, concat("size: ", size)), ns);
}

testing::AssertionResult OperatorTest::has_reason(std::string_view reason, std::string_view movie) const {
  return eventually([&] { return condition(get("movies", movie), "Ready"); },
                    includes({{"reason", reason}, {"status", reason == "Watching" ? "True" : "False"}}));
}

std::string OperatorTest::ready_message(std::string_view movie) const {
  return std::string(condition(get("movies", movie), "Ready")["message"].as_string());
}

testing::AssertionResult OperatorTest::has_status(std::string_view play, std::string_view status) const {
  return eventually([&] { return get("plays", play)["status"]; }, includes(yaml(status)),
                    std::chrono::minutes(2));
}

Json OperatorTest::job(std::string_view play, std::string_view key) const {
  must(eventually([&] { return get("plays", play)["status"]["jobs"].contains(key); })
       << play << " has no Job for " << key);
  return get("jobs", get("plays", play)["status"]["jobs"][key].as_string());
}

void OperatorTest::end_job(std::string_view play, std::string_view key, bool success) {
  Json status{{"startTime", format_time(now())}};
  if (success) status.set("completionTime", format_time(now()));
  for (const std::string_view type :
       {success ? "SuccessCriteriaMet" : "FailureTarget", success ? "Complete" : "Failed"})
    status.edit("conditions").push({{"type", type}, {"status", "True"}});
  cluster.patch(path("jobs", job(play, key)["metadata"]["name"].as_string()) + "/status",
                {{"status", status}});
}

void OperatorTest::finish_play(std::string_view play, bool success) {
  end_job(play, "s/f", success);
  must(has_status(play, success ? "phase: Complete" : "phase: Failed"));
}

std::multimap<std::string, std::string> OperatorTest::plays_of(std::string_view object) const {
  std::multimap<std::string, std::string> found;
  for (const Json& one : cluster.list(path("plays"))) {
    const std::string_view name = one["metadata"]["name"].as_string();
    if (one["metadata"]["annotations"]["core.kuberik.io/object"].as_string().ends_with(concat("/", object)))
      found.emplace(name.substr(name.rfind('-') + 1), name);
  }
  return found;
}

std::vector<std::string> OperatorTest::runs(std::string_view object) const {
  std::vector<std::string> found;
  for (const auto& [run, name] : plays_of(object)) found.push_back(run);
  return found;
}

std::string OperatorTest::play_of(std::string_view object, std::string_view run,
                                  std::string_view movie) const {
  std::string found;
  must(eventually([&] {
         for (const auto& [suffix, name] : plays_of(object)) {
           if (suffix == run && name.starts_with(concat(movie, "-"))) found = name;
         }
         return !found.empty();
       })
       << object << " has no Play " << run);
  return found;
}

std::size_t OperatorTest::requests(std::string_view verb, std::string_view resource) const {
  return static_cast<std::size_t>(std::ranges::count_if(host->requests(), [&](const Audited& one) {
    return one.ns == ns && one.verb == verb && one.resource == resource;
  }));
}

void OperatorTest::await_earlier_work() {
  const std::string name = concat("sentinel-", ++sentinels_);
  apply_widget(name);
  finish_play(play_of(name, "1"));
}

}  // namespace davit::test
