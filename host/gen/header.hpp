#pragma once

#include "gen/model.hpp"

#include <string>

namespace davit::gen {

/// Returns the C++ header that declares the model's structs.
std::string write_header(const Model& model);

}  // namespace davit::gen
