#pragma once

#include <davit/json.hpp>

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace davit::test {

/// Input for property tests. It is the same on every run, so that a failure can be repeated.
class Random {
 public:
  explicit Random(std::uint64_t seed = 1) : engine_(seed) {}

  std::size_t below(std::size_t end) { return engine_() % end; }
  /// Returns an integer of any sign and length.
  std::int64_t integer();
  /// Concatenates up to `most` random pieces.
  std::string text(const std::vector<std::string_view>& pieces, std::size_t most);
  /// Returns JSON with few distinct keys, so that two values overlap, and with strings that parsers often get
  /// wrong.
  Json json(int depth);
  /// Returns `text` with a few bytes changed, added or removed.
  std::string damage(std::string text);

 private:
  std::mt19937_64 engine_;
};

}  // namespace davit::test
