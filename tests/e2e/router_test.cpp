// Tests the router with the Sandboxes of examples/router on a real node.

#include "os/file.hpp"
#include "support/node.hpp"
#include "support/paths.hpp"

#include <davit/metadata.hpp>
#include <davit/testing/checks.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <filesystem>
#include <future>
#include <iostream>

namespace davit::test {
namespace {

using namespace std::chrono_literals;

constexpr auto node_patience = 3min;
constexpr std::size_t gigabyte = 1'000'000'000;

// A claimed Sandbox with the note "first", and a router in front of it.
class Notebook {
 public:
  Notebook() {
    node.add_volume("first");
    node.add_volume("second");
    node.wait_for_crd("sandboxclaims.extensions.agents.x-k8s.io");
    for (const std::string file : {"access.yaml", "notebook.yaml"}) {
      const std::string text = os::read_file(source_path("examples/router/" + file));
      must(eventually([&] { return !node.apply_yaml(text, ns).empty(); }));
    }
    token_ = trim(node.run({"kubectl", "create", "token", "agent", "--namespace", ns}));
    name = node.wait_for_condition(claim_path_, "Ready", "True", node_patience)["status"]["sandbox"]["name"]
               .as_string();
    must(eventually([&] { return curl("/cgi-bin/add", {"--data", "first"}); }, "Saved.\n"));
  }

  // Returns what curl prints, including its errors.
  [[nodiscard]] std::string curl(std::string_view target, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"/usr/bin/env", "curl", "--no-progress-meter", "--noproxy", "*", "--header",
                                 "X-Sandbox-ID: " + name, "--header", "X-Sandbox-Namespace: " + ns,
                                 "--oauth2-bearer", token_, concat("http://", address_, target)});
    const Finished done = run({std::move(flags)}, node_patience);
    return done.out + done.err;
  }

  [[nodiscard]] std::int64_t generation() const {
    return node.get(sandbox_path())["metadata"]["generation"].as_int();
  }

  // Returns the times at which the sandbox plugin has created the Sandbox's Pod.
  [[nodiscard]] std::vector<Time> pod_creations() const {
    std::vector<Time> times;
    for (const Audited& request : controller_.requests()) {
      if (request.verb == "create" && request.resource == "pods" && request.name == name)
        times.push_back(request.received);
    }
    return times;
  }

  [[nodiscard]] int router_peak_kib() const {
    constexpr std::string_view field = "VmHWM:";
    const std::string status = os::read_file(concat("/proc/", router_.pid(), "/status"));
    return std::stoi(status.substr(status.find(field) + field.size()));
  }

  // Suspends the Sandbox as the sandbox plugin does with an idle one, and waits until its Pod is gone.
  void put_to_sleep() const {
    const std::string time = format_micro_time(now());
    const Json marks{
        {"davit/suspended-by", "idle"}, {"davit/suspended-at", time}, {"davit/last-activity", time}};
    node.patch(sandbox_path(),
               {{"metadata", {{"annotations", marks}}}, {"spec", {{"operatingMode", "Suspended"}}}});
    must(eventually([&] { return pod().is_null(); }, true, node_patience));
  }

  // Returns how much longer a request for the sleeping Sandbox takes than its Pod does from creation to
  // Ready.
  [[nodiscard]] std::chrono::milliseconds time_beyond_pod_start() const {
    auto ready = std::async(std::launch::async, [&] {
      const Time deadline = now() + node_patience;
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
  const std::string ns = node.fresh_namespace();
  std::string name;

 private:
  [[nodiscard]] std::string sandbox_path() const {
    return concat("/apis/agents.x-k8s.io/v1beta1/namespaces/", ns, "/sandboxes/", name);
  }
  [[nodiscard]] Json pod() const { return node.get(concat("/api/v1/namespaces/", ns, "/pods/", name)); }

  std::string claim_path_ =
      concat("/apis/extensions.agents.x-k8s.io/v1beta1/namespaces/", ns, "/sandboxclaims/notebook");
  std::string address_ = concat("127.0.0.1:", free_port());
  Host controller_{node, {.config = yaml("plugins: {sandbox: {config: {extensions: true}}}")}};
  Host router_{
      node, {.config = yaml(concat("plugins: {router: {config: {auth: rbac, listen: '", address_, "'}}}"))}};
  std::string token_;
};

class RouterOnNode : public testing::Test {
 protected:
  static void SetUpTestSuite() { notebook.emplace(); }
  static void TearDownTestSuite() { notebook.reset(); }

  static inline std::optional<Notebook> notebook;
};

TEST_F(RouterOnNode, StreamsAGigabyteEachWayToAClaimedSandboxInLittleMemory) {
  ASSERT_TRUE(Node::shared().list(concat("/api/v1/namespaces/", notebook->ns, "/services")).empty());
  EXPECT_THAT(notebook->curl("/notes"), testing::StartsWith("first\n"));
  // This server lets dd move the bodies, which takes much less time than httpd does.
  Node::shared().exec(notebook->ns, notebook->name, R"(
cat >/data/bulk <<'END'
#!/bin/sh
read -r method _
while read -r header && [ ${#header} -gt 1 ]; do :; done
if [ "$method" = POST ]; then counted=$(dd bs=100000 count=10000 iflag=fullblock of=/dev/null 2>&1); fi
printf 'HTTP/1.0 200 OK\r\n\r\n%s' "$counted"
if [ "$method" = GET ]; then dd bs=100000 count=10000 if=/dev/zero status=none; fi
END
chmod +x /data/bulk
setsid nc -ll -p 9000 -e /data/bulk </dev/null >/dev/null 2>&1 &)");
  const Scratch directory;
  const std::string large = directory.write("large", "");
  std::filesystem::resize_file(large, gigabyte);

  const int before = notebook->router_peak_kib();
  const std::string port = "-HX-Sandbox-Port: 9000";
  EXPECT_THAT(notebook->curl("/bulk", {port, "--request", "POST", "--upload-file", large, "-HExpect:"}),
              testing::StartsWith("10000+0 records in"));
  EXPECT_EQ(notebook->curl("/bulk", {port, "--output", "/dev/null", "--write-out", "%{size_download}"}),
            concat(gigabyte));
  const int growth = notebook->router_peak_kib() - before;
  std::cout << "The router's peak memory grew by " << growth << " KiB.\n";
  EXPECT_LE(growth, 2048);
}

TEST_F(RouterOnNode, ManyRequestsResumeASleepingSandboxOnceAndFindItsFile) {
  notebook->put_to_sleep();
  const std::int64_t generation = notebook->generation();
  const std::size_t pods = notebook->pod_creations().size();
  const std::string printed = notebook->curl(
      "/notes?[1-200]",
      {"--parallel", "--parallel-immediate", "--parallel-max", "200", "--write-out", "%{http_code}\n"});
  EXPECT_EQ(std::ranges::count(split(printed, '\n'), "200"), 200) << printed;
  EXPECT_GE(std::ranges::count(split(printed, '\n'), "first"), 200);
  EXPECT_EQ(notebook->generation(), generation + 1);
  EXPECT_EQ(notebook->pod_creations().size(), pods + 1);

  std::array<std::chrono::milliseconds, 3> times{};
  for (auto& time : times) {
    notebook->put_to_sleep();
    time = notebook->time_beyond_pod_start();
  }
  std::ranges::sort(times);
  std::cout << "A wake took " << times[1].count() << " ms beyond the Pod's own start (median; from "
            << times[0].count() << " to " << times[2].count() << ").\n";
}

}  // namespace
}  // namespace davit::test
