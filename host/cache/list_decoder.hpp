#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace davit::cache {

/// Splits a list response into its items as the bytes arrive, so that a page is never held whole. It only
/// finds where each item ends. The caller must check the syntax of the items and of the envelope.
class ListDecoder {
 public:
  /// This limit applies to each item and to the envelope. It is far above any object that the API server
  /// stores, even with every byte escaped.
  static constexpr std::size_t max_part_bytes = std::size_t{32} << 20U;

  /// Calls `handle` with each object in `items` that `bytes` completes. Throws `Code::Invalid` past the
  /// limit.
  void feed(std::string_view bytes, const std::function<void(std::string_view item)>& handle);

  /// Returns the list so far, with a 0 in place of each item that was passed to `handle`.
  [[nodiscard]] const std::string& envelope() const noexcept { return envelope_; }

 private:
  std::size_t skip_string(std::string_view bytes, std::size_t at);
  void keep(std::string_view bytes);

  std::string envelope_;
  std::string item_;
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool after_backslash_ = false;
  bool in_items_ = false;
  bool in_item_ = false;
};

}  // namespace davit::cache
