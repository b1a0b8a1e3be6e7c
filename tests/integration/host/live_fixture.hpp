#pragma once

#include "fixture.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace davit::test {

/// A host that runs a copy of the plugin `crashing`, and the means to change it. Text arguments are YAML.
class LiveTest : public HostTest {
 protected:
  /// `changes` is a merge patch for the config. Waits until the plugin reconciles and its webhook is called.
  void start(std::string_view changes = "{}");

  [[nodiscard]] Json config() const;
  /// These only change the files.
  void edit_config(std::string_view changes) const;
  void upgrade(int edition) const;
  /// Sends SIGHUP, and returns the `config` of the status once the host has acted on it.
  Json reload(std::string_view changes = "{}");

  [[nodiscard]] Json status() const;
  /// The entry of that name in one of its lists.
  [[nodiscard]] Json status_of(std::string_view list, std::string_view name = "crashing") const;

  /// The label that the webhook of that name gives a ConfigMap, in a dry run.
  Json stamp(std::string_view webhook = "strict", std::string_view data = "{}");
  /// Whether the controller takes up a new value.
  testing::AssertionResult reconciles(std::string_view name = "probe");
  [[nodiscard]] std::size_t lists_of(std::string_view resource) const;

  const Scratch folder;
  std::optional<Host> host;

 private:
  int values_ = 0;
};

}  // namespace davit::test
