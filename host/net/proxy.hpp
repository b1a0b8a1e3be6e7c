#pragma once

#include "net/url.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace davit::net {

/// Parses an http, https or socks5 URL. The default scheme is http. Any other scheme throws `Code::Invalid`,
/// because connecting directly would bypass a proxy that the user asked for.
Url parse_proxy_url(std::string_view text);

/// Returns whether a NO_PROXY list matches the server. Names are never resolved.
bool bypasses_proxy(const Url& server, std::string_view no_proxy);

/// Returns the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for the server, or an empty string.
/// Throws `Code::Invalid`, naming the variable, if that proxy cannot be used.
std::string proxy_from_environment(const Url& server,
                                   const std::function<std::string(const std::string& name)>& environment);

}  // namespace davit::net
