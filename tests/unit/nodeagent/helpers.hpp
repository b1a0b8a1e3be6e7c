#pragma once

#include "nodeagent/config/config.hpp"
#include "support/random.hpp"

#include <davit/testing/checks.hpp>

#include <functional>

namespace nodeagent {

using davit::test::fails;
using davit::test::Random;
using davit::test::yaml;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Pairs of an input and a part of the error that it must cause.
using Cases = std::vector<std::pair<std::string, std::string>>;

inline Json document_with(Json spec) {
  return {{"apiVersion", config_api_version}, {"kind", config_kind}, {"spec", std::move(spec)}};
}

/// Returns the config that has `spec`, given in YAML, as read on the host "here".
inline Config config_with(std::string_view spec) {
  return read_new_config(document_with(yaml(spec)), "here", "/usr/bin");
}

/// Returns a config whose containerd block also has `fields`.
inline Config containerd_with(std::string_view fields) {
  return config_with(
      concat("criConfig: {name: containerd, cgroupDriver: systemd, containerd: {sandboxImage: pause, ",
             fields, "}}"));
}

/// Runs `read` on randomly damaged copies of `text`. It must accept some, reject others with an `Error`, and
/// throw nothing else.
inline void check_damaged_copies(const std::string& text,
                                 const std::function<void(const std::string&)>& read) {
  constexpr int rounds = 1500;
  Random random;
  int rejected = 0;
  for (int round = 0; round < rounds; ++round) {
    try {
      read(random.damage(text));
    } catch (const Error&) {
      ++rejected;
    }
  }
  EXPECT_GT(rejected, 0);
  EXPECT_LT(rejected, rounds);
}

}  // namespace nodeagent
