#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

/// Writes structured logs to standard error, one line for each record. All functions are thread-safe.
namespace davit::log {

enum class Level : std::uint8_t { Debug, Info, Warning, Error };
enum class Format : std::uint8_t { Text, Json };

struct Field {
  std::string_view key;
  std::string_view value;
};

/// Call this before other threads log. Until then the level is `Info` and the format is `Text`.
void configure(Level level, Format format);

void set_level(Level level);

bool enabled(Level level) noexcept;

void write(Level level, std::string_view message, std::span<const Field> fields) noexcept;

/// Returns the part of a log line that follows its time and level. The result never contains a line break.
std::string render(Format format, std::string_view message, std::span<const Field> fields);

inline void debug(std::string_view message, std::initializer_list<Field> fields = {}) noexcept {
  write(Level::Debug, message, fields);
}
inline void info(std::string_view message, std::initializer_list<Field> fields = {}) noexcept {
  write(Level::Info, message, fields);
}
inline void warning(std::string_view message, std::initializer_list<Field> fields = {}) noexcept {
  write(Level::Warning, message, fields);
}
inline void error(std::string_view message, std::initializer_list<Field> fields = {}) noexcept {
  write(Level::Error, message, fields);
}

}  // namespace davit::log
