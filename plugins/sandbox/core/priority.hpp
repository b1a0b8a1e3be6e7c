#pragma once

#include <cstdint>

/// When writes must wait their turn, what someone waits for goes first.
namespace sandbox::priority {

inline constexpr std::int32_t waiting_claim = 50;
inline constexpr std::int32_t deferred_metadata = -10;
inline constexpr std::int32_t refill = -20;

}  // namespace sandbox::priority
