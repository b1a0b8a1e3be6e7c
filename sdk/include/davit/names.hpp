#pragma once

#include <cstddef>
#include <string>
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

/// Up to 16 hex digits that stand for `text` in a name. They never change between releases, and are no
/// defence against someone who looks for a collision.
std::string short_hash(std::string_view text, std::size_t digits);

/// `name` if it fits in `limit`, which is at least 12. Else its beginning, a dash and a hash of all of it.
std::string shortened(std::string_view name, std::size_t limit);

}  // namespace davit
