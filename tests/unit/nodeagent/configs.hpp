#pragma once

#include "nodeagent/config/config.hpp"

#include <davit/testing/checks.hpp>

namespace nodeagent {

inline Json document_with(Json spec) {
  return {{"apiVersion", config_api_version}, {"kind", config_kind}, {"spec", std::move(spec)}};
}

/// The config with that `spec`, in YAML, for the host "here".
inline Config config_with(std::string_view spec) {
  return read_new_config(document_with(davit::test::yaml(spec)), "here", "/usr/bin");
}

/// One whose containerd block has these further fields.
inline Config containerd_with(std::string_view fields) {
  return config_with(
      concat("criConfig: {name: containerd, cgroupDriver: systemd, containerd: {sandboxImage: pause, ",
             fields, "}}"));
}

}  // namespace nodeagent
