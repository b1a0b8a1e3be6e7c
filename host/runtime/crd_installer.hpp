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
  struct Options {
    std::string host;
    /// Otherwise it only checks them, as far as its rights allow.
    bool writes = true;
    /// Runs after a CRD has been written and is served.
    std::function<void()> on_established;
    /// Runs if objects are stored in a version that the plugin would no longer serve.
    std::function<void(const std::string& why)> on_stranded;
  };

  /// `crds` are JSON texts.
  CrdInstaller(api::Client& client, std::vector<std::string> crds, Options options);

  /// Throws `Code::Invalid` where an installer would call `on_stranded`, and the request's error if it cannot
  /// tell. CRDs that it may not read pass.
  static void check(api::Client& client, const std::vector<std::string>& crds, const os::Scope& scope);

 private:
  void run(const os::Scope& scope);
  void install(const std::string& text, const os::Scope& scope);
  void wait_until_served(const Json& crd, const os::Scope& scope);

  api::Client& client_;
  const Options options_;
  std::vector<std::string> remaining_;
  std::jthread thread_;
};

}  // namespace davit::runtime
