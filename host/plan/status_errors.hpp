// The errors that an API server returns, for the requests that a plan answers itself.
#pragma once

#include "api/request.hpp"

#include <davit/error.hpp>

#include <string_view>

namespace davit::plan {

Error not_found(const api::Resource& resource, std::string_view name);
Error already_exists(const api::Resource& resource, std::string_view name);
Error conflict(const api::Resource& resource, std::string_view name);
Error invalid_object(const api::Resource& resource, std::string_view name, std::string_view cause);

}  // namespace davit::plan
