#pragma once

#include "os/scope.hpp"

#include <davit/json.hpp>

#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace davit::api {
class Client;
}

namespace davit::runtime {

/// Creates the CRDs that are missing and updates those that this host made, never another installer's.
/// It works on a thread of its own, and retries until it has succeeded or is destroyed.
class CrdInstaller {
 public:
  /// `crds` are JSON texts. `on_established` runs after one has been written and is served.
  CrdInstaller(api::Client& client, std::string host, std::vector<std::string> crds,
               std::function<void()> on_established);

 private:
  void run(const os::Scope& scope);
  void install(const std::string& text, const os::Scope& scope);
  Json read(const std::string& name, const os::Scope& scope);
  void wait_until_served(const Json& crd, const os::Scope& scope);

  api::Client& client_;
  const std::string host_;
  std::vector<std::string> remaining_;
  const std::function<void()> on_established_;
  std::jthread thread_;
};

}  // namespace davit::runtime
