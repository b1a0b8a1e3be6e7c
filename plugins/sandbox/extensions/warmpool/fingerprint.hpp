#pragma once

#include <davit/json.hpp>

#include <cstddef>

namespace sandbox {

/// Returns a hash that is equal for equivalent Sandbox specs. Metadata is ignored, an absent field equals an
/// empty one, and the quantity 1000m equals 1. The hash is never stored, so it may change between builds.
std::size_t fingerprint(const davit::Json& spec);

}  // namespace sandbox
