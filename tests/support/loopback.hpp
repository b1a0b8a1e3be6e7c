// Addresses of their own for servers whose port is fixed.
#pragma once

#include <davit/text.hpp>

#include <cstdint>
#include <random>
#include <string>

namespace davit::test {

/// A random address of 127.0.0.0/8, as `ScriptedServerOptions::host` takes it.
inline std::uint32_t random_host() {
  return 0x010000U + std::random_device()() % 0xF00000U;
}

inline std::string address_of(std::uint32_t host) {
  return concat("127.", host >> 16U, ".", host >> 8U & 0xFFU, ".", host & 0xFFU);
}

}  // namespace davit::test
