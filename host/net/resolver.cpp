#include "net/resolver.hpp"

#include "net/url.hpp"
#include "os/file.hpp"

#include <davit/error.hpp>

#include <netdb.h>

#include <cerrno>
#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace davit::net {
namespace {

struct Answer {
  std::vector<Address> addresses;
  std::string failure;
};

Answer look_up(const std::string& host, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int failure = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first);
  if (failure != 0)
    return {.failure = failure == EAI_SYSTEM ? os::error_text(errno) : ::gai_strerror(failure)};

  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(first, ::freeaddrinfo);
  Answer answer;
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    Address& address = answer.addresses.emplace_back();
    std::memcpy(&address.storage, found->ai_addr, found->ai_addrlen);
    address.size = found->ai_addrlen;
  }
  return answer;
}

// getaddrinfo() cannot be interrupted, so it runs on a detached thread that the caller can stop waiting for.
Answer look_up_on_own_thread(const std::string& host, std::uint16_t port, const os::CancelScope& scope) {
  struct PendingLookup {
    std::mutex mutex;
    std::condition_variable_any answered;
    std::optional<Answer> answer;
  };
  const auto lookup = std::make_shared<PendingLookup>();
  std::thread([lookup, host, port] {
    Answer answer = look_up(host, port);
    const std::scoped_lock lock(lookup->mutex);
    lookup->answer = std::move(answer);
    lookup->answered.notify_one();
  }).detach();

  std::unique_lock lock(lookup->mutex);
  while (!scope.wait(lookup->answered, lock, [&] { return lookup->answer.has_value(); })) scope.check();
  return std::move(*lookup->answer);
}

}  // namespace

std::vector<Address> resolve(const std::string& host, std::uint16_t port, const os::CancelScope& scope) {
  scope.check();
  Answer answer = parse_ip(host) ? look_up(host, port) : look_up_on_own_thread(host, port, scope);
  if (answer.addresses.empty()) throw Error(Code::Unreachable, answer.failure);
  return std::move(answer.addresses);
}

}  // namespace davit::net
