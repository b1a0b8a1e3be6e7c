#pragma once

#include <davit/base64.hpp>
#include <davit/text.hpp>

#include <string>
#include <string_view>

namespace davit::net {

/// Returns the value of an Authorization or Proxy-Authorization header for basic authentication.
inline std::string basic_authorization(std::string_view user, std::string_view password) {
  return "Basic " + encode_base64(concat(user, ":", password));
}

}  // namespace davit::net
