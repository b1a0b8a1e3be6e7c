#pragma once

#include <davit/json.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sidecar {

inline constexpr std::string_view templates_key = "sidecar.davit.dev/templates";
inline constexpr std::string_view injected_key = "sidecar.davit.dev/injected";

/// The named templates of the plugin's config.
class Templates {
 public:
  /// `by_name` fits the schema of the settings. Throws `Code::Invalid` naming a template that cannot work.
  explicit Templates(davit::Json by_name);

  /// Adds what the Pod asks for and lacks. Returns why it must be denied instead, having changed nothing.
  [[nodiscard]] std::optional<std::string> inject(davit::Json& pod) const;

 private:
  davit::Json by_name_;
};

}  // namespace sidecar
