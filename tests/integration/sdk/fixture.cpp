#include "fixture.hpp"

#include "support/paths.hpp"

#include <davit/patch.hpp>

namespace davit::test {

Json Catalog::plugin() const {
  return {{"path", build_path("sdk/examples/webapp.so")},
          {"config", {{"catalog", server_.url()}, {"token", "s3cret-token"}}}};
}

std::vector<std::string> Catalog::entries() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> ids;
  for (const auto& [key, id] : entries_) ids.push_back(id);
  return ids;
}

void Catalog::serve(Exchange& exchange) {
  const Received& request = exchange.request();
  const std::scoped_lock lock(mutex_);
  if (is_down || request.header("authorization") != "Bearer s3cret-token") {
    exchange.reply(is_down ? 503 : 401);
  } else if (request.method == "POST") {
    const std::string key = request.header("idempotency-key");
    if (!knows_repeats || !entries_.contains(key))
      entries_.emplace(key, Json::parse(request.body)["id"].as_string());
    exchange.reply(201);
  } else {
    const auto is_named = [&](const auto& entry) { return request.path == "/apps/" + entry.second; };
    exchange.reply(std::erase_if(entries_, is_named) > 0 ? 200 : 404);
  }
}

Json keeper(std::string_view settings) {
  return {{"path", build_path("tests/plugins/keeper.so")}, {"config", yaml(settings)}};
}

ControlPlane& cluster_with_crds() {
  static ControlPlane& cluster = []() -> ControlPlane& {
    const Scratch directory;
    const Json plugins{{"keeper", keeper()}, {"webapp", Catalog().plugin()}};
    const std::string config =
        directory.write("config.yaml", Json{{"version", 1}, {"plugins", plugins}}.dump());
    ControlPlane::shared().apply_yaml(run_davit({"manifests", "--only", "crds", "--config", config}).out);
    return ControlPlane::shared();
  }();
  return cluster;
}

std::string shop(std::string_view spec) {
  const Json app =
      yaml("{apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, spec: {image: 'shop:1'}}");
  return apply_merge_patch(app, {{"spec", yaml(spec)}}).dump();
}

Json rolled_out(const Json& deployment) {
  Json status{{"observedGeneration", deployment["metadata"]["generation"]}};
  for (const char* const count : {"replicas", "updatedReplicas", "readyReplicas", "availableReplicas"})
    status.set(count, deployment["spec"]["replicas"].as_int(1));
  return {{"status", status}};
}

}  // namespace davit::test
