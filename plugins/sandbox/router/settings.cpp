#include "sandbox/router/settings.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>

namespace sandbox::router {
namespace {

void require_setting(bool condition, std::string_view message) {
  if (!condition) throw davit::Error(davit::Code::Invalid, std::string(message));
}

AuthMode auth_mode_of(std::string_view name) {
  if (name == "tokenReview") return AuthMode::TokenReview;
  if (name == "rbac") return AuthMode::Rbac;
  if (name == "scopedToken") return AuthMode::ScopedToken;
  require_setting(name == "none", "auth must be none, tokenReview, rbac or scopedToken");
  return AuthMode::None;
}

std::chrono::milliseconds positive_duration(const davit::Json& config, std::string_view key) {
  const auto duration =
      std::chrono::ceil<std::chrono::milliseconds>(davit::parse_duration(config[key].as_string()));
  require_setting(duration.count() > 0, davit::concat(key, " must be longer than 0s"));
  return duration;
}

}  // namespace

Settings read_settings(const davit::Json& config) {
  Settings settings{.listen = std::string(config["listen"].as_string()),
                    .cert_dir = std::string(config["certDir"].as_string()),
                    .auth = auth_mode_of(config["auth"].as_string()),
                    .secret_file = std::string(config["secretFile"].as_string()),
                    .timeout = positive_duration(config, "timeout"),
                    .wake_timeout = positive_duration(config, "wakeTimeout"),
                    .max_held = static_cast<std::uint32_t>(config["maxHeld"].as_int())};
  for (const davit::Json& audience : config["audiences"].items())
    settings.audiences.emplace_back(audience.as_string());

  // A setting that the chosen `auth` would ignore is an error, because its author expects a check that would
  // not be made.
  const bool reviews_tokens = settings.auth == AuthMode::TokenReview || settings.auth == AuthMode::Rbac;
  const bool uses_secret = settings.auth == AuthMode::ScopedToken;
  require_setting(reviews_tokens || settings.audiences.empty(),
                  "audiences can be set only if auth is tokenReview or rbac");
  require_setting(uses_secret || settings.secret_file.empty(),
                  "secretFile can be set only if auth is scopedToken");
  require_setting(!uses_secret || !settings.secret_file.empty(),
                  "secretFile is required if auth is scopedToken");
  require_setting(std::ranges::none_of(settings.audiences, &std::string::empty),
                  "audiences must not have an empty item");
  return settings;
}

}  // namespace sandbox::router
