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

/// The config with that `spec`, in YAML, for the host "here".
inline Config config_with(std::string_view spec) {
  return read_new_config(document_with(yaml(spec)), "here", "/usr/bin");
}

/// One whose containerd block has these further fields.
inline Config containerd_with(std::string_view fields) {
  return config_with(
      concat("criConfig: {name: containerd, cgroupDriver: systemd, containerd: {sandboxImage: pause, ",
             fields, "}}"));
}

/// Runs `read` on damaged copies of `text`, which it must take or refuse with an `Error`, and does both.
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
