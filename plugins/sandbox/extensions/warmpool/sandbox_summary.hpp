#pragma once

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstddef>
#include <string>

namespace sandbox {

/// The fields of a pooled Sandbox that the pool and claim controllers need. Keeping them means that each
/// version of the Sandbox is parsed only once.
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
  /// A hash of the spec that the pool sent. Mutating webhooks may have changed the spec since.
  std::string spec_hash;
  /// Why the Sandbox's Pod, Service or PVCs could not be created. It is empty if there was no error.
  std::string error;
};

}  // namespace sandbox
