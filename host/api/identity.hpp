#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>

namespace davit::api {

/// Returns a random UUID.
std::string new_uuid();

/// Returns "HOSTNAME_UUID", which is unique to this process.
std::string new_process_identity();

/// Returns the labels that the host of that name puts on the objects that it creates for itself.
Json host_labels(std::string_view host);

/// Returns whether an object has the labels of `host_labels`.
bool belongs_to_host(const Json& object, std::string_view host);

}  // namespace davit::api
