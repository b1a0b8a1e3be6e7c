#pragma once

#include "os/cancel_scope.hpp"

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <vector>

namespace davit::net {

struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  [[nodiscard]] int family() const noexcept { return storage.ss_family; }
  [[nodiscard]] const sockaddr* get() const noexcept { return reinterpret_cast<const sockaddr*>(&storage); }
  sockaddr* get() noexcept { return reinterpret_cast<sockaddr*>(&storage); }
};

/// Returns at least one address for a name or an IP literal, best first. Throws `Code::Unreachable` if there
/// is none, and the scope's error if the scope ends first.
std::vector<Address> resolve(const std::string& host, std::uint16_t port, const os::CancelScope& scope);

}  // namespace davit::net
