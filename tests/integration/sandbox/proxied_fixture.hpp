#pragma once

#include "extensions_fixture.hpp"
#include "support/faulty_http_proxy.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace davit::test {

struct ProxyHolder {
  FaultyHttpProxy proxy{ControlPlane::shared()};
};

/// An `ExtensionsTest` whose host reaches the API server through a `FaultyHttpProxy`.
class ProxiedTest : protected ProxyHolder, public ExtensionsTest {
 protected:
  /// `config` is a YAML merge patch for the host's configuration.
  explicit ProxiedTest(std::string_view config = "{}")
      : ExtensionsTest({.config = yaml(config), .cluster = {{"server", proxy.url()}}}) {}

  [[nodiscard]] auto count(std::string_view method, std::string_view suffix) const {
    return std::ranges::count_if(proxy.requests(), [&](const Received& request) {
      return request.method == method && request.path.ends_with(suffix);
    });
  }

  /// From now on, calls `action` with each of the host's requests before the API server gets it.
  void before_each_request(std::function<void(const Received&)> action) {
    proxy.intercept(
        [action = std::move(action)](const Received& request) {
          action(request);
          return false;
        },
        {});
  }

  /// Restarts the host so that it lists a resource, such as "pods", but receives no watch events for it.
  void restart_with_late_watch_of(std::string_view resource) {
    host.stop();
    const auto is_late = [suffix = concat("/", resource)](const Received& request) {
      return request.path.ends_with(suffix) && !request.parameter("watch").empty();
    };
    const auto watches = [&] { return std::ranges::count_if(proxy.requests(), is_late); };
    const auto before = watches();
    proxy.swallow(is_late);
    host.start();
    must(eventually(watches, testing::Gt(before)));
  }
};

}  // namespace davit::test
