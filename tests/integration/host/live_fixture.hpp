#pragma once

#include "fixture.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace davit::test {

/// Runs a host with a copy of the plugin `crashing`, whose file and config a test can change. String
/// arguments are YAML.
class LiveTest : public HostTest {
 protected:
  /// `changes` is a merge patch for the config. Waits until the plugin reconciles and its webhook is called.
  void start(std::string_view changes = "{}");

  [[nodiscard]] Json config() const;
  /// These only change the files, and send no signal.
  void edit_config(std::string_view changes) const;
  void upgrade(int edition) const;
  /// Sends SIGHUP, and returns the `config` of the status once the host has acted on it.
  Json reload(std::string_view changes = "{}");

  [[nodiscard]] Json status() const;
  /// Returns the entry of that name in one of the status's lists.
  [[nodiscard]] Json status_of(std::string_view list, std::string_view name = "crashing") const;

  /// Returns the label that the webhook of that name gives a ConfigMap in a dry run.
  Json stamp(std::string_view webhook = "strict", std::string_view data = "{}");
  /// Succeeds if the controller reconciles a new value.
  testing::AssertionResult reconciles(std::string_view name = "probe");
  [[nodiscard]] std::size_t lists_of(std::string_view resource) const;

  const Scratch directory;
  std::optional<Host> host;

 private:
  int values_ = 0;
};

}  // namespace davit::test
