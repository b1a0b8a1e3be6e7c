// What the functions of the testing library's C interface share.
#pragma once

#include "client.h"

#include "api/request.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <cstring>
#include <string>
#include <string_view>

namespace davit::test {

inline std::string_view view(davit_str text) {
  return {text.ptr, text.len};
}

/// Runs `body`, and converts its result or its exception into a reply of the C interface.
template <class Body>
davit_test_reply reply_of(const Body& body) {
  try {
    return {DAVIT_OK, ::strdup(body().c_str())};
  } catch (const Error& error) {
    const std::string status = error.status().dump();
    return {static_cast<davit_code>(error.code()), ::strdup(error.what()),
            error.status().is_null() ? nullptr : ::strdup(status.c_str())};
  } catch (const std::exception& error) {
    return {DAVIT_FAILED, ::strdup(error.what())};
  }
}

inline api::Method method_named(std::string_view name) {
  using enum api::Method;
  for (const api::Method method : {Get, Post, Put, Patch, Delete}) {
    if (api::method_name(method) == name) return method;
  }
  throw Error(Code::Invalid, concat("there is no method ", name));
}

}  // namespace davit::test
