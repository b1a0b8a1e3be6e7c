#pragma once

#include <davit/json.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace sandbox::router {

enum class AuthMode : std::uint8_t { None, TokenReview, Rbac, ScopedToken };

/// The plugin's config. settings.yaml describes each member.
struct Settings {
  std::string listen;
  std::string cert_dir;
  AuthMode auth = AuthMode::None;
  std::vector<std::string> audiences;
  std::string secret_file;
  std::chrono::milliseconds timeout{};
  std::chrono::milliseconds wake_timeout{};
  std::uint32_t max_held = 0;
};

/// Reads a config that matches the schema. Throws `davit::Error` if its settings do not fit together.
Settings read_settings(const davit::Json& config);

}  // namespace sandbox::router
