#pragma once

#include <davit/json.hpp>

#include <string>
#include <string_view>

namespace davit::api {

/// A random UUID.
std::string new_uuid();

/// "HOSTNAME_UUID", which tells one process from any other.
std::string new_process_identity();

/// The labels on what the host of that name makes for itself.
Json host_labels(std::string_view host);

/// Whether an object has those labels.
bool belongs_to_host(const Json& object, std::string_view host);

}  // namespace davit::api
