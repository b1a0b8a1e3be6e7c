#pragma once

#include <davit/json.hpp>

#include <set>
#include <string>
#include <string_view>

namespace sandbox {

/// The runtime profiles. A profile lists the fields that a new Pod needs to run under gVisor, in a VM, and so
/// on.
class Profiles {
 public:
  /// `profiles` maps names to profiles. Throws `davit::Error` if it has no profile `default_name`.
  Profiles(davit::Json profiles, std::string default_name);

  /// Sets the fields that the Pod's profile requires and that the Pod lacks. Throws `davit::Error` if the
  /// profile is unknown, or if it conflicts with a field of the Pod, which the error names.
  void apply(davit::Json& pod) const;

  /// Returns the keys of all annotations that any profile sets.
  [[nodiscard]] std::set<std::string, std::less<>> annotation_keys() const;

 private:
  davit::Json profiles_;
  std::string default_name_;
};

/// Returns a name for the Pod's VM, of at most 63 characters.
std::string vm_name(std::string_view ns, std::string_view name);

}  // namespace sandbox
