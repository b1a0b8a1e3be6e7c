#pragma once

#include "registration/timing.hpp"

#include <davit/time.hpp>

#include <functional>
#include <string>

namespace davit::registration {

struct Options {
  /// Holds tls.crt and tls.key. Empty: certificates are self-issued, and shared through a Secret.
  std::string cert_dir;
  /// Maintain the webhook configurations, and `spec.conversion` of the converted CRDs.
  bool registers = true;

  Lifetimes lifetimes;
  StewardTiming timing;
  /// What certificates are dated by.
  std::function<Time()> clock = now;
};

}  // namespace davit::registration
