#pragma once

#include <davit/setup.hpp>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace sidecar {

struct Injector {
  std::string_view name;
  std::string_view path;
  /// CEL that holds for the Pods that ask for it, so that no other waits for the host.
  std::string condition;
  bool ignore_failure = false;
  /// Edits a Pod that may be injected, or returns why it is denied.
  std::function<std::optional<std::string>(davit::Context&, const davit::Review&, davit::Json& pod)> inject;
};

/// A condition for the Pods that have an annotation.
std::string has_annotation(std::string_view key);

/// Declares the webhook, with what all of the plugin's have in common.
void declare(davit::Setup& setup, const Injector& injector);

}  // namespace sidecar
