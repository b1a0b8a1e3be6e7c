// Finds the names of the functions in a backtrace, from inside a signal handler.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace davit::crash {

/// A name that ends at its first NUL. It is empty if it is not known.
using FunctionName = std::array<char, 120>;

/// Returns a name for each address, or none at all if they cannot be looked up. The memory is never freed.
///
/// This is async-signal-safe. Reading symbols and demangling them is not, so a child process does that, and
/// has two seconds for it. If it hangs or crashes, the names that it has found by then are returned.
std::span<const FunctionName> function_names(std::span<const std::uintptr_t> addresses) noexcept;

/// Returns a demangled name without its parameters, template arguments, anonymous namespaces and clone
/// suffixes.
FunctionName abbreviate_function(std::string_view demangled) noexcept;

}  // namespace davit::crash
