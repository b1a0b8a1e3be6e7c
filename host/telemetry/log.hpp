#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

/// Structured logs on standard error, one line for each record. Safe from any thread.
namespace davit::log {

enum class Level : std::uint8_t { Debug, Info, Warning, Error };
enum class Format : std::uint8_t { Text, Json };

struct Field {
  std::string_view key;
  std::string_view value;
};

/// Call it before other threads log. Until then the level is `Info` and the format `Text`.
void configure(Level level, Format format);

void set_level(Level level);

bool enabled(Level level) noexcept;

void write(Level level, std::string_view message, std::span<const Field> fields) noexcept;

/// The part of a line that follows its time and level. It never holds a line break.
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
