#pragma once

#include "json/object.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace davit::cache {

struct WatchEvent {
  enum class Type : std::uint8_t { Changed, Deleted, Bookmark };
  Type type;
  json::ObjectPtr object;  ///< A bookmark's has only a version.
};

/// Turns the bytes of a watch, cut anywhere, into events.
class WatchDecoder {
 public:
  /// Far above any object that the API server stores, even with every byte escaped.
  static constexpr std::size_t max_event_bytes = std::size_t{32} << 20U;

  explicit WatchDecoder(json::Shape shape) : shape_(std::move(shape)) {}

  /// Calls `handle` for each event that `bytes` completes. Throws `Code::Refused` with the Status of an
  /// ERROR event, and `Code::Invalid` for an event that cannot be read.
  void feed(std::string_view bytes, const std::function<void(const WatchEvent&)>& handle);

 private:
  [[nodiscard]] WatchEvent decode(std::string_view line) const;

  json::Shape shape_;
  std::string partial_;
};

}  // namespace davit::cache
