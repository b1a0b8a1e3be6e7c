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
  json::ObjectPtr object;  ///< For a bookmark, the object has only a resourceVersion.
};

/// Decodes watch events from a stream of bytes, which may be split anywhere.
class WatchDecoder {
 public:
  /// This is far above any object that the API server stores, even with every byte escaped.
  static constexpr std::size_t max_event_bytes = std::size_t{32} << 20U;

  explicit WatchDecoder(json::Transform transform) : transform_(std::move(transform)) {}

  /// Calls `handle` for each event that `bytes` completes. Throws `Code::Refused` with the Status of an
  /// ERROR event, and `Code::Invalid` for an event that cannot be read.
  void feed(std::string_view bytes, const std::function<void(const WatchEvent&)>& handle);

 private:
  [[nodiscard]] WatchEvent decode(std::string_view line) const;

  json::Transform transform_;
  std::string partial_;
};

}  // namespace davit::cache
