#include <davit/error.hpp>

#include <davit/json.hpp>
#include <davit/text.hpp>

#include <algorithm>
#include <utility>

namespace davit {

Error::Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

Error::Error(const std::string& message, Json status)
    : std::runtime_error(message), code_(Code::Refused), status_(std::make_shared<Json>(std::move(status))) {}

Error Error::within(std::string_view context) const {
  Error outer(code_, concat(context, ": ", what()));
  outer.status_ = status_;
  return outer;
}

const Json& Error::status() const noexcept {
  static const Json none;
  return status_ ? *status_ : none;
}

int Error::http_code() const noexcept {
  return static_cast<int>(status()["code"].as_int());
}

std::string_view Error::reason() const noexcept {
  return status()["reason"].as_string();
}

bool Error::has_cause(std::string_view cause) const noexcept {
  return std::ranges::any_of(status()["details"]["causes"].items(),
                             [&](const Json& listed) { return listed["reason"] == cause; });
}

}  // namespace davit
