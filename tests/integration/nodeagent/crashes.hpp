#pragma once

#include "inspected_node_agent.hpp"
#include "support/random.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>

namespace davit::test {

/// Kills the host at chosen crash points. See crash_injector.c.
class Crashes : public InspectedNodeAgent {
 protected:
  void start_with_injector(std::string_view settings) { start(settings, injector_variables()); }

  [[nodiscard]] std::vector<std::string> injector_variables() const {
    return {"LD_PRELOAD=" + build_path("tests/nodeagent_crash_injector.so"),
            "CRASH_COUNTDOWN_FILE=" + countdown_file_};
  }

  void set_countdown(std::int64_t points) const {
    std::fstream(countdown_file_).write(reinterpret_cast<const char*>(&points), sizeof points);
  }

  /// Runs `work`, and returns how many crash points the host passed meanwhile.
  std::size_t count_crash_points(const std::function<void()>& work) const {
    set_countdown(0);
    work();
    std::int64_t left = 0;
    std::ifstream(countdown_file_).read(reinterpret_cast<char*>(&left), sizeof left);
    return static_cast<std::size_t>(-left);
  }

  /// Divides the crash points into `count` equal ranges, and returns a seeded random point in range number
  /// `index`.
  std::int64_t pick(std::size_t index, std::size_t count, std::size_t points) {
    return static_cast<std::int64_t>(1 + (index * points + random_.below(points)) / count);
  }

  /// Returns `count` seeded points that are spread over all `points`, or all of them if the environment has
  /// NODEAGENT_ALL_KILLS.
  std::vector<std::int64_t> choose_points(std::size_t points, std::size_t count) {
    std::vector<std::int64_t> chosen(std::getenv("NODEAGENT_ALL_KILLS") ? points : std::min(count, points));
    for (std::size_t index = 0; index < chosen.size(); ++index)
      chosen[index] = pick(index, chosen.size(), points);
    std::cout << "Killing at " << chosen.size() << " of " << points << " points\n";
    return chosen;
  }

  void await_idle() const {
    must(eventually([&] { return syncs() > 0 && host->metric("controller_runtime_active_workers") == 0; }));
  }

 private:
  Scratch directory_;
  const std::string countdown_file_ = directory_.write("countdown", std::string(8, '\0'));
  Random random_;
};

}  // namespace davit::test
