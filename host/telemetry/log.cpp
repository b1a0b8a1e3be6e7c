#include "telemetry/log.hpp"

#include "telemetry/redaction.hpp"

#include <davit/text.hpp>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

namespace davit::log {
namespace {

struct Output {
  Output() { use(Format::Text); }

  void use(Format chosen) {
    format = chosen;
    logger.set_pattern(format == Format::Json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})"
                                              : "%Y-%m-%dT%H:%M:%S.%eZ %-7l %v",
                       spdlog::pattern_time_type::utc);
  }

  spdlog::logger logger{"davit", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  Format format = Format::Text;
};

Output& output() {
  static Output instance;
  return instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  return levels.at(static_cast<std::size_t>(level));
}

// Quotes any string that could be mistaken for another field or another record.
void append_text(std::string& out, std::string_view text, std::string_view reserved) {
  const bool plain = !text.empty() && std::ranges::none_of(text, [&](char byte) {
    return byte < ' ' || byte > '~' || reserved.find(byte) != std::string_view::npos;
  });
  if (plain) {
    out += text;
  } else {
    append_quoted(out, text);
  }
}

}  // namespace

void configure(Level level, Format format) {
  set_level(level);
  output().use(format);
}

void set_level(Level level) {
  output().logger.set_level(to_spdlog(level));
}

bool enabled(Level level) noexcept {
  return output().logger.should_log(to_spdlog(level));
}

std::string render(Format format, std::string_view message, std::span<const Field> fields) {
  std::string out;
  if (format == Format::Json) {
    out = concat(R"("msg":)", quote(telemetry::redacted(message)));
    for (const auto& [key, value] : fields)
      out += concat(",", quote(key), ":", quote(telemetry::redacted(value)));
    return out;
  }
  append_text(out, telemetry::redacted(message), "");
  for (const auto& [key, value] : fields) {
    out += ' ';
    append_text(out, key, " =\"");
    out += '=';
    append_text(out, telemetry::redacted(value), " =\"");
  }
  return out;
}

void write(Level level, std::string_view message, std::span<const Field> fields) noexcept {
  if (!enabled(level)) return;
  try {
    const std::string line = render(output().format, message, fields);
    output().logger.log(to_spdlog(level), spdlog::string_view_t(line));
  } catch (...) {
    static_cast<void>(std::fputs("a log record was lost\n", stderr));
  }
}

}  // namespace davit::log
