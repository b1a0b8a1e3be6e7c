// Gives each server whose port is fixed its own loopback address.
#pragma once

#include <davit/text.hpp>

#include <cstdint>
#include <random>
#include <string>

namespace davit::test {

/// Returns a random address in 127.0.0.0/8, in the form of `ScriptedServerOptions::host`.
inline std::uint32_t random_host() {
  return 0x010000U + std::random_device()() % 0xF00000U;
}

inline std::string address_of(std::uint32_t host) {
  return concat("127.", host >> 16U, ".", host >> 8U & 0xFFU, ".", host & 0xFFU);
}

}  // namespace davit::test
