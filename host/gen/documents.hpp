// Finds the kinds in the files that `davit gen` is given.
#pragma once

#include "gen/model.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace davit::gen {

struct Input {
  enum class Role : std::uint8_t {
    Own,       ///< CRDs that the plugin installs, or OpenAPI documents.
    Foreign,   ///< CRDs that someone else installs, or OpenAPI documents.
    Settings,  ///< The schema of the plugin's settings.
  };

  /// The name of the file, for errors.
  std::string file;
  std::string bytes;
  Role role = Role::Own;
};

/// Adds the structs for all inputs to `model`. Throws `Code::Invalid`, as "FILE:LINE: cause".
void read_inputs(const std::vector<Input>& inputs, Model& model);

}  // namespace davit::gen
