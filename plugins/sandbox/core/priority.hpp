#pragma once

#include <cstdint>

/// When the host has a backlog of writes, it sends those with a higher priority first. Writes that a client
/// is waiting for have the highest.
namespace sandbox::priority {

inline constexpr std::int32_t waiting_claim = 50;
inline constexpr std::int32_t deferred_metadata = -10;
inline constexpr std::int32_t refill = -20;

}  // namespace sandbox::priority
