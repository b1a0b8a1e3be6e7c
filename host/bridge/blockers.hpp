#pragma once

#include "os/cleanup.hpp"

#include <cstdint>
#include <string>
#include <vector>

struct davit_controller;

namespace davit::bridge {

class Instance;

/// Something that keeps a controller from doing all or part of its work. Waiting for another replica
/// of the host to stop leading is not one.
struct Blocker {
  enum class Reason : std::uint8_t {
    Crd,
    Permission,
    Cache,
    /// A Lease is missing or cannot be used, or shows that another host of the release runs the plugin too.
    Lease,
    /// Another program does the plugin's work. That is no fault, so `davit_controller_blocked` leaves it out.
    StandingBy,
  };

  Reason reason;
  /// What the controller waits for, such as "the CRD of Widget".
  std::string awaited;
};

/// Returns what blocks a controller of a running plugin, whether or not that controller has started.
std::vector<Blocker> blockers_of(const Instance& instance, const davit_controller& controller);

/// Adds `davit_controller_blocked` for each controller of a running plugin to /metrics, until the result is
/// destroyed.
os::Cleanup expose_blockers(Instance& instance);

}  // namespace davit::bridge
