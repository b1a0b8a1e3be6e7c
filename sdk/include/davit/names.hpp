#pragma once

#include <string_view>

/// The API server's rules for names.
namespace davit {

/// RFC 1123: 1 to 63 of `[a-z0-9-]`, alphanumeric at both ends. Namespaces are named so.
bool is_dns_label(std::string_view text) noexcept;

/// Parts shaped like DNS labels, joined by dots, and at most 253 in all. Most objects are named so.
bool is_dns_subdomain(std::string_view text) noexcept;

/// A label value that is not empty, optionally after a DNS subdomain and "/".
bool is_label_key(std::string_view text) noexcept;

/// Empty, or at most 63 of `[A-Za-z0-9._-]`, alphanumeric at both ends.
bool is_label_value(std::string_view text) noexcept;

}  // namespace davit
