#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// The API server's rules for names.
namespace davit {

/// Returns whether `text` is an RFC 1123 label, as a namespace must be: 1 to 63 of `[a-z0-9-]`, alphanumeric
/// at both ends.
bool is_dns_label(std::string_view text) noexcept;

/// Returns whether `text` is a DNS subdomain, as most object names must be: parts shaped like DNS labels,
/// joined by dots, and at most 253 characters in all.
bool is_dns_subdomain(std::string_view text) noexcept;

/// Returns whether `text` is a non-empty label value, optionally after a DNS subdomain and "/".
bool is_label_key(std::string_view text) noexcept;

/// Returns whether `text` is empty, or at most 63 of `[A-Za-z0-9._-]` and alphanumeric at both ends.
bool is_label_value(std::string_view text) noexcept;

/// Returns a hash of `text` with up to 16 hex digits, for use in a name. The hash never changes between
/// releases. It is not cryptographic, so someone who tries can find a collision.
std::string short_hash(std::string_view text, std::size_t digits);

/// Returns `name` if it fits in `limit`, which must be at least 12. Otherwise returns its beginning, a dash
/// and a hash of the whole name.
std::string shortened(std::string_view name, std::size_t limit);

}  // namespace davit
