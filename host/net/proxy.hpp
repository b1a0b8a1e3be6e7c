#pragma once

#include "net/url.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace davit::net {

/// Reads an http, https or socks5 URL; with no scheme it is http. Throws `Code::Invalid` for any other, since
/// to connect directly would go around a proxy that someone asked for.
Url parse_proxy_url(std::string_view text);

/// Whether a NO_PROXY list covers the server. Names are never looked up.
bool bypasses_proxy(const Url& server, std::string_view no_proxy);

/// The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for the server, or nothing. Throws
/// `Code::Invalid`, naming the variable, if that proxy cannot be used.
std::string proxy_from_environment(const Url& server,
                                   const std::function<std::string(const std::string& name)>& environment);

}  // namespace davit::net
