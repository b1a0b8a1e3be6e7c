#pragma once

#include "support/loopback.hpp"
#include "support/scripted_server.hpp"

#include <davit/testing/checks.hpp>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace davit::test {

inline constexpr std::int64_t gi = std::int64_t{1} << 30;
inline constexpr std::uint16_t sidecar_port = 1251;

/// A fake disk sidecar that reports the volume stats that a test sets. It listens on a loopback address of
/// its own.
class FakeSidecar {
 public:
  explicit FakeSidecar(bool ipv6 = false);

  [[nodiscard]] const std::string& ip() const { return ip_; }
  [[nodiscard]] std::size_t scrape_count() const { return server_.requests().size(); }

  /// Reports that `percent` of the PVC's `total` bytes are used.
  void set_usage(std::string_view pvc, int percent, std::int64_t total = 100 * gi);
  /// Sets the PVC's entry in the response to the YAML map `entry`.
  void set_entry(std::string_view pvc, std::string_view entry);
  /// Makes `script` handle every request, in place of the normal response.
  void set_script(Script script);

  /// Waits until three more polls have finished, which the start of a fourth scrape proves.
  [[nodiscard]] testing::AssertionResult wait_for_three_polls() const;

 private:
  void respond(Exchange& exchange);

  std::mutex mutex_;
  std::map<std::string, Json, std::less<>> entries_;
  Script script_;
  const std::uint32_t host_ = random_host();
  const std::string ip_;
  ScriptedServer server_;
};

}  // namespace davit::test
