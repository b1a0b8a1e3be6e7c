#include "support/random.hpp"

#include <cmath>

namespace davit::test {

using namespace std::string_view_literals;

std::int64_t Random::integer() {
  const auto bits = static_cast<std::int64_t>(engine_());
  return bits >> below(64);
}

std::string Random::text(const std::vector<std::string_view>& pieces, std::size_t most) {
  std::string out;
  for (std::size_t count = below(most + 1); count > 0; --count) out += pieces[below(pieces.size())];
  return out;
}

Json Random::json(int depth) {
  static const std::vector<std::string_view> awkward{
      "a",  "no", "null", "~",    "0",      "1e3",    "0x",     ".",      "-",
      " ",  ": ", " #",   "<<",   "{",      "[",      ",",      "*",      "\"",
      "\\", "\n", "\t",   "\0"sv, "\u0085", "\u00A0", "\u2028", "\uFEFF", "\U0001F6A2"};
  static const std::vector<std::string_view> keys{"a", "b", "/", "~", "0", "y"};
  const std::size_t choice = below(depth > 0 ? 11 : 5);
  if (choice == 0) return nullptr;
  if (choice == 1) return below(2) == 0;
  if (choice == 2) return integer();
  if (choice == 3) {
    const auto mantissa = static_cast<double>(integer() % 1000) + 0.5;
    return below(2) == 0 ? mantissa : mantissa * std::pow(10.0, below(2) == 0 ? 30 : -30);
  }
  if (choice == 4) return text(awkward, 3);

  Json container = choice < 7 ? Json::array() : Json::object();
  for (std::size_t count = below(5); count > 0; --count) {
    Json value = json(depth - 1);
    if (container.is_array()) {
      container.push(std::move(value));
    } else {
      container.set(below(8) == 0 ? text(awkward, 2) : text(keys, 2), std::move(value));
    }
  }
  return container;
}

std::string Random::damage(std::string text) {
  constexpr std::string_view bytes = "{}[],:\"'\\ \n-&*!?|>#%0e.\xFF";
  for (std::size_t count = 1 + below(3); count > 0; --count) {
    const std::size_t at = below(text.size() + 1);
    const std::size_t removed = below(3);
    const std::size_t added = below(2);
    text.replace(at, removed, added, bytes[below(bytes.size())]);
  }
  return text;
}

}  // namespace davit::test
