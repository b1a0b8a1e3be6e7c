// What the extensions that send requests to URLs have in common.
#pragma once

#include "net/download.hpp"

#include <davit/abi/core.h>

#include <cstddef>
#include <functional>
#include <memory>

namespace davit::bridge {

class Instance;

net::Fields to_fields(const davit_pair* pairs, std::size_t count);

/// Returns the headers with davit's User-Agent, unless they have one.
net::Fields with_user_agent(net::Fields headers);

/// Returns the result of `send`, which must send `request`. In a plan, the plan may respond instead.
std::unique_ptr<net::Stream> open_url(const Instance& instance, const net::Download& request,
                                      const std::function<std::unique_ptr<net::Stream>()>& send);

/// Like `open_url`, but returns the whole response, whose body may have `max_body_bytes`.
net::Response read_url(const Instance& instance, const net::Download& request, std::size_t max_body_bytes,
                       const os::CancelScope& scope,
                       const std::function<std::unique_ptr<net::Stream>()>& send);

}  // namespace davit::bridge
