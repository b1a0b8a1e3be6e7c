#include "support/plan_user.hpp"

#include "support/paths.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::test {

PlanUser::PlanUser(ControlPlane& cluster, std::string config_file, std::string ns)
    : cluster_(cluster), config_file_(std::move(config_file)), ns_(std::move(ns)) {
  const Finished printed =
      run_davit({"manifests", "--config", config_file_, "--read-only", "--namespace", ns_});
  if (printed.status != 0) throw Error(Code::Failed, concat("davit manifests failed:\n", printed.err));
  const std::vector<Json> objects = cluster.apply_yaml(printed.out, ns_);
  name_ = objects.front()["metadata"]["name"].as_string();
  folder_.write("kubeconfig", cluster.kubeconfig_for(ns_, name_).dump());
  for (const Json& object : objects) {
    if (!object["rules"].empty()) cluster.wait_for_role(object, user());
  }
}

std::string PlanUser::user() const {
  return concat("system:serviceaccount:", ns_, ":", name_);
}

Command PlanUser::command(const std::vector<std::string>& arguments) const {
  Command command{{build_path("bin/davit"), "plan", "--config", config_file_, "--kubeconfig",
                   folder_.path("kubeconfig")}};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  return command;
}

Json PlanUser::plan_as_json(int status, std::vector<std::string> arguments) const {
  arguments.emplace_back("--output=json");
  const Finished finished = plan(arguments);
  EXPECT_EQ(finished.status, status) << finished;
  return Json::parse(finished.out);
}

std::vector<Audited> PlanUser::requests() const {
  return cluster_.requests_of(user());
}

std::vector<Audited> PlanUser::writes() const {
  std::vector<Audited> all = requests();
  std::erase_if(all,
                [](const Audited& one) { return !one.is_write() || one.resource == "subjectaccessreviews"; });
  return all;
}

std::vector<std::string> writes_of(const Json& plan) {
  std::vector<std::string> writes;
  for (const Json& write : plan["writes"].items()) {
    const std::string_view subresource = write["subresource"].as_string();
    writes.push_back(concat(write["verb"].as_string(), " ", write["kind"].as_string(),
                            subresource.empty() ? "" : "/", subresource, " ", write["name"].as_string()));
  }
  return writes;
}

Json changes_of(const Json& plan, const std::string& write) {
  const std::vector<std::string> writes = writes_of(plan);
  const auto found = std::ranges::find(writes, write);
  if (found == writes.end()) throw Error(Code::Failed, concat("there is no ", write, " in ", plan.dump()));
  return plan["writes"].item(static_cast<std::size_t>(found - writes.begin()))["changes"];
}

std::vector<std::string> effects_of(const Json& plan) {
  std::vector<std::string> effects;
  for (const Json& effect : plan["effects"].items()) effects.emplace_back(effect["text"].as_string());
  return effects;
}

}  // namespace davit::test
