#pragma once

#include "integration/router/client.hpp"
#include "integration/sandbox/fixture.hpp"
#include "support/loopback.hpp"

#include <davit/time.hpp>

#include <deque>
#include <memory>
#include <string>
#include <string_view>

namespace davit::test {

/// A host that runs only the router, on a free loopback port.
class RunningRouter {
 public:
  /// `settings` is a YAML merge patch for `{auth: none}`. `options.config` has the rest of the host's config.
  explicit RunningRouter(std::string_view settings = "{}", HostOptions options = {});

  /// Sends one request on a new connection.
  [[nodiscard]] RouterReply ask(const Headers& headers, std::string_view line = "GET /",
                                std::string_view body = {}) const;
  /// Sends one request on a new connection, and leaves the reply to be read.
  [[nodiscard]] std::unique_ptr<RouterClient> begin(const Headers& headers,
                                                    std::string_view line = "GET /") const;
  /// Waits until this many requests for Sandboxes are held or forwarded.
  [[nodiscard]] testing::AssertionResult has_in_flight(int count) const;
  /// Replaces the plugin's instance, by changing one of its settings.
  void reload();

  const std::uint16_t port = free_port();
  Host host;
};

/// The server in a Pod, on a loopback address of its own. It answers with its name, except that:
///
/// - `/socket` upgrades the connection, and then echoes each byte.
/// - `/close` also closes the connection.
/// - `/cut` closes the connection with no answer, and `/silent` never answers.
struct PodServer {
  PodServer(const std::string& name, std::uint16_t port, std::uint32_t loopback_host = random_host());

  std::uint32_t host;
  ScriptedServer server;
};

class RouterTest : public SandboxTest {
 protected:
  /// Returns the headers that name a Sandbox of the test's namespace, followed by `more`.
  [[nodiscard]] Headers to(std::string_view name, const Headers& more = {}) const;
  [[nodiscard]] Headers upgrade_to(std::string_view name) const;

  /// Creates a Sandbox with a Ready Pod, whose server answers with the Sandbox's name.
  PodServer& serve(const std::string& name, std::string_view spec = "{}", std::string_view metadata = "{}");
  /// Waits for the Sandbox's next Pod, and makes it Ready with a new server that answers with `answer`.
  PodServer& serve_next_pod(std::string_view name, const std::string& answer);

  /// Gives a ServiceAccount of the namespace one RBAC rule for the Sandboxes' API group. `rule` has the
  /// rule's other members, as YAML.
  void grant(std::string_view account, std::string_view rule) const;

  void annotate_sandbox(std::string_view name, const Json& annotations) const;
  /// Suspends the Sandbox as the sandbox plugin does with an idle one, and waits until its Pod is
  /// terminating.
  void put_to_sleep(std::string_view name) const;
  /// Waits until the Sandbox is suspended for being idle, and returns the time of that.
  [[nodiscard]] Time await_sleep(std::string_view name) const;
  /// Returns the number of times that the Sandbox has been suspended or resumed.
  [[nodiscard]] std::int64_t mode_changes(std::string_view name) const;

  /// Every Pod's server has this port.
  const std::uint16_t pod_port = free_port();
  std::deque<PodServer> servers;
};

testing::Matcher<const RouterReply&> is_reply(int status, const std::string& body);
testing::Matcher<const RouterReply&> is_bad_gateway(std::string_view name);

/// Returns whether a byte that is sent on an upgraded connection comes back.
bool echoes(RouterClient& client);

}  // namespace davit::test
