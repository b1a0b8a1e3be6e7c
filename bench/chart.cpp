#include "chart.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace davit::test {
namespace {

constexpr int bars_left = 230;
constexpr int longest_bar = 400;
constexpr int row_height = 46;
constexpr int top = 62;
constexpr std::string_view our_colour = "#0b6bcb";
constexpr std::string_view their_colour = "#9aa4af";

std::string text_at(int x, int y, std::string_view text, std::string_view more = {}) {
  return concat(R"(<text x=")", x, R"(" y=")", y, "\"", more, ">", text, "</text>\n");
}

std::string bar(int x, int y, int length, std::string_view colour, std::string_view label) {
  return concat(R"(<rect x=")", x, R"(" y=")", y, R"(" width=")", length, R"(" height="15" fill=")", colour,
                "\"/>\n", text_at(x + length + 6, y + 12, label));
}

}  // namespace

std::string short_number(double value) {
  std::ostringstream text;
  text << std::fixed
       << std::setprecision(
              std::clamp(2 - static_cast<int>(std::floor(std::log10(std::max(value, 0.001)))), 0, 3))
       << value;
  return text.str();
}

std::string draw_chart(const std::string& title, const std::string& peer, const std::vector<Pair>& pairs) {
  const int height = top + row_height * static_cast<int>(pairs.size());
  std::string svg =
      concat(R"(<svg xmlns="http://www.w3.org/2000/svg" width="720" height=")", height,
             R"(" font-family="sans-serif" font-size="13" fill="#1f2328">)", "\n",
             R"(<rect width="100%" height="100%" fill="white"/>)", "\n",
             text_at(12, 20, title + " (less is better)", R"( font-weight="bold")"),
             bar(bars_left, 32, 15, our_colour, "davit"), bar(bars_left + 80, 32, 15, their_colour, peer));
  int y = top;
  for (const Pair& pair : pairs) {
    const auto length = [&](double value) {
      return static_cast<int>(std::ceil(longest_bar * value / std::max(pair.ours, pair.theirs)));
    };
    svg += text_at(12, y + 21, pair.title);
    svg += bar(bars_left, y, length(pair.ours), our_colour, concat(short_number(pair.ours), " ", pair.unit));
    svg += bar(bars_left, y + 17, length(pair.theirs), their_colour,
               concat(short_number(pair.theirs), " ", pair.unit));
    y += row_height;
  }
  return svg + "</svg>\n";
}

}  // namespace davit::test
