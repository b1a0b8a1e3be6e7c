#pragma once

#include <davit/json.hpp>

#include <cstddef>

namespace sandbox {

/// Equal for Sandbox specs that mean the same. Metadata does not count, absent equals empty, and 1000m
/// equals 1. It is never stored.
std::size_t fingerprint(const davit::Json& spec);

}  // namespace sandbox
