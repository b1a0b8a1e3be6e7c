#pragma once

#include <davit/json.hpp>

#include <set>
#include <string>
#include <string_view>

namespace sandbox {

/// The runtime profiles: what a new Pod needs in order to run under gVisor, in a VM, and so on.
class Profiles {
 public:
  /// `profiles` is by name. Throws `davit::Error` if it lacks the default.
  Profiles(davit::Json profiles, std::string default_name);

  /// Fills in what the Pod's profile asks for and the Pod lacks. Throws `davit::Error`, naming the field, if
  /// that would override something, or if the profile is unknown.
  void apply(davit::Json& pod) const;

  /// The keys of all annotations that a profile fills in.
  [[nodiscard]] std::set<std::string, std::less<>> annotation_keys() const;

 private:
  davit::Json profiles_;
  std::string default_name_;
};

/// A name for the Pod's VM, of at most 63 characters.
std::string vm_name(std::string_view ns, std::string_view name);

}  // namespace sandbox
