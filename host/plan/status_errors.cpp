#include "plan/status_errors.hpp"

#include "api/response.hpp"

#include <davit/text.hpp>

namespace davit::plan {

Error not_found(const api::Resource& resource, std::string_view name) {
  return api::status_error(404, "NotFound", concat(resource.plural, " ", quote(name), " not found"));
}

Error already_exists(const api::Resource& resource, std::string_view name) {
  return api::status_error(409, "AlreadyExists",
                           concat(resource.plural, " ", quote(name), " already exists"));
}

Error conflict(const api::Resource& resource, std::string_view name) {
  return api::status_error(409, "Conflict", concat(resource.plural, " ", quote(name), " has been modified"));
}

Error invalid_object(const api::Resource& resource, std::string_view name, std::string_view cause) {
  return api::status_error(422, "Invalid", concat(resource.kind, " ", quote(name), " is invalid: ", cause));
}

}  // namespace davit::plan
