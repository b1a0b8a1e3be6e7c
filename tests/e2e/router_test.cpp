// Tests the router as the chart installs it, with the Sandboxes of examples/router on a real node.

#include "os/file.hpp"
#include "support/node.hpp"
#include "support/paths.hpp"

#include <davit/metadata.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <filesystem>
#include <future>
#include <iostream>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

constexpr auto timeout = 2min;
constexpr std::size_t gigabyte = 1'000'000'000;
constexpr std::string_view claim_path =
    "/apis/extensions.agents.x-k8s.io/v1beta1/namespaces/default/sandboxclaims/notebook";

class RouterOnNode : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    Node& node = Node::shared();
    node.build_davit_images({"test"});
    node.run({"helm", "install", "blue", source_path("deploy/chart"), "--values",
              source_path("examples/router/values.yaml"), "--set", "image.tag=test,replicas=1"});
    node.add_volume("first");
    node.add_volume("second");
    node.wait_for_crd("sandboxclaims.extensions.agents.x-k8s.io");
    for (const std::string name : {"access.yaml", "notebook.yaml"}) {
      const std::string text = os::read_file(source_path("examples/router/" + name));
      must(eventually([&] { return !node.apply_yaml(text).empty(); }));
    }
  }

  void SetUp() override {
    name = node.wait_for_condition(claim_path, "Ready", "True", timeout)["status"]["sandbox"]["name"]
               .as_string();
    const Json service = node.get("/api/v1/namespaces/default/services/sandbox-router-svc");
    url = concat("http://", service["spec"]["clusterIP"].as_string(), ":8080");
    token = trim(node.run({"kubectl", "create", "token", "agent"}));
    ASSERT_TRUE(eventually([&] { return curl("/cgi-bin/add", {"--data", "first"}); }, "Saved.\n", timeout));
  }

  void TearDown() override {
    if (HasFailure())
      std::cerr << node.attempt(
          {"kubectl", "logs", "--selector", "app.kubernetes.io/instance=blue", "--tail=50"});
  }

  // Returns what curl prints, including its errors.
  [[nodiscard]] std::string curl(std::string_view target, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"/usr/bin/env", "curl", "--silent", "--show-error", "--no-progress-meter",
                                 "--noproxy", "*", "--connect-timeout", "1", "--header",
                                 "X-Sandbox-ID: " + name, "--oauth2-bearer", token, concat(url, target)});
    const Finished done = run({std::move(flags)}, timeout);
    return done.out + done.err;
  }

  [[nodiscard]] std::string sandbox_path() const {
    return "/apis/agents.x-k8s.io/v1beta1/namespaces/default/sandboxes/" + name;
  }
  [[nodiscard]] Json pod() const { return node.get("/api/v1/namespaces/default/pods/" + name); }

  // Returns the times at which the sandbox plugin has created the Sandbox's Pod.
  [[nodiscard]] std::vector<Time> pod_creations() const {
    std::vector<Time> times;
    for (const Audited& request : node.requests_of("system:serviceaccount:default:blue")) {
      if (request.verb == "create" && request.resource == "pods" && request.name == name)
        times.push_back(request.received);
    }
    return times;
  }

  [[nodiscard]] int router_peak_kib() const {
    return std::stoi(node.run_on_node({"bash", "-c", R"(
        process=$(grep --files-with-matches --text --no-messages HOSTNAME=blue-router- /proc/[0-9]*/environ)
        awk '/^VmHWM/ {print $2}' "${process%environ}status")"}));
  }

  // Has the sandbox plugin suspend the Sandbox, and then restores the template's idle period.
  void let_it_sleep() const {
    const auto set_period = [&](const Json& period) {
      node.patch(claim_path, {{"metadata", {{"annotations", {{"davit/suspend-after-idle", period}}}}}});
      must(eventually(
          [&] { return node.get(sandbox_path())["metadata"]["annotations"]["davit/suspend-after-idle"]; },
          period.as_string("10m")));
    };
    set_period("1s");
    // The router has written a time that is a quarter of the longer period ahead.
    node.patch(sandbox_path(),
               {{"metadata", {{"annotations", {{"davit/last-activity", format_time(now())}}}}}});
    node.wait_for_condition(sandbox_path(), "Suspended", "True", timeout);
    set_period(nullptr);
  }

  // Returns how much longer a request for the sleeping Sandbox takes than its Pod does from creation to
  // Ready.
  [[nodiscard]] std::chrono::milliseconds time_beyond_pod_start() const {
    auto ready = std::async(std::launch::async, [&] {
      const Time deadline = now() + timeout;
      while (!is_condition_true(pod()["status"], "Ready") && now() < deadline)
        std::this_thread::sleep_for(10ms);
      return now();
    });
    const std::string printed =
        curl("/notes", {"--output", "/dev/null", "--write-out", "%{http_code} %{time_total}s"});
    EXPECT_THAT(printed, testing::StartsWith("200 "));
    const Time pod_was_ready = ready.get();
    return std::chrono::round<std::chrono::milliseconds>(parse_duration(printed.substr(4)) -
                                                         (pod_was_ready - pod_creations().back()));
  }

  Node& node = Node::shared();
  std::string name;
  std::string url;
  std::string token;
};

TEST_F(RouterOnNode, StreamsAGigabyteEachWayToAClaimedSandboxInLittleMemory) {
  ASSERT_TRUE(node.get("/api/v1/namespaces/default/services/" + name).is_null());
  EXPECT_THAT(curl("/notes"), testing::StartsWith("first\n"));
  node.exec("default", name, concat("cd /data; truncate -s ", gigabyte, R"( large
      printf '#!/bin/sh\nread=$(dd bs=1000000 iflag=fullblock of=/dev/null 2>&1)\n' >cgi-bin/count
      printf 'printf "Content-Type: text/plain\\r\\n\\r\\n$read"\n' >>cgi-bin/count
      chmod +x cgi-bin/count)"));
  const Scratch directory;
  const std::string large = directory.write("large", "");
  std::filesystem::resize_file(large, gigabyte);

  const int before = router_peak_kib();
  EXPECT_THAT(curl("/cgi-bin/count", {"--request", "POST", "--upload-file", large, "--header", "Expect:"}),
              testing::StartsWith("1000+0 records in"));
  EXPECT_EQ(curl("/large", {"--output", "/dev/null", "--write-out", "%{size_download}"}), concat(gigabyte));
  const int growth = router_peak_kib() - before;
  std::cout << "The router's peak memory grew by " << growth << " KiB.\n";
  EXPECT_LE(growth, 2048);
}

TEST_F(RouterOnNode, ManyRequestsResumeASleepingSandboxOnceAndFindItsFile) {
  let_it_sleep();
  const std::int64_t generation = node.get(sandbox_path())["metadata"]["generation"].as_int();
  const std::size_t pods = pod_creations().size();
  const std::string printed = curl("/notes?[1-200]", {"--parallel", "--parallel-immediate", "--parallel-max",
                                                      "200", "--write-out", "%{http_code}\n"});
  EXPECT_EQ(std::ranges::count(split(printed, '\n'), "200"), 200) << printed;
  EXPECT_GE(std::ranges::count(split(printed, '\n'), "first"), 200);
  EXPECT_EQ(node.get(sandbox_path())["metadata"]["generation"].as_int(), generation + 1);
  EXPECT_EQ(pod_creations().size(), pods + 1);

  std::array<std::chrono::milliseconds, 3> times{};
  for (auto& time : times) {
    let_it_sleep();
    time = time_beyond_pod_start();
  }
  std::ranges::sort(times);
  std::cout << "A wake took " << times[1].count() << " ms beyond the Pod's own start (median; from "
            << times[0].count() << " to " << times[2].count() << ").\n";
}

}  // namespace
}  // namespace davit::test
