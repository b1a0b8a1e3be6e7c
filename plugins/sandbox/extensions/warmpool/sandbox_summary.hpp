#pragma once

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstddef>
#include <string>

namespace sandbox {

/// What pools and claims need to know of a member, so that each version of it is parsed once.
struct SandboxSummary {
  static SandboxSummary of(const davit::Json& sandbox);

  davit::Time created;
  bool terminating = false;
  bool ready = false;
  bool has_ip = false;
  std::string node;
  std::string template_hash;
  std::string template_name;
  std::size_t fingerprint = 0;
  /// A hash of the spec that the pool sent, which admission webhooks may have changed since.
  std::string spec_hash;
  /// Why its Pod, Service or PVCs could not be made, or nothing.
  std::string error;
};

}  // namespace sandbox
