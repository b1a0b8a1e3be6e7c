#pragma once

#include <davit/base64.hpp>
#include <davit/text.hpp>

#include <string>
#include <string_view>

namespace davit::net {

/// The value of an Authorization or Proxy-Authorization header for a name and a password.
inline std::string basic_authorization(std::string_view user, std::string_view password) {
  return "Basic " + encode_base64(concat(user, ":", password));
}

}  // namespace davit::net
