#pragma once

#include <string>
#include <vector>

namespace davit::test {

struct Pair {
  std::string title;
  std::string unit;
  double ours = 0;
  double theirs = 0;
};

/// Formats a number with three significant digits, or with all digits before the decimal point.
std::string short_number(double value);

/// Returns an SVG with two bars for each pair. Each pair has its own scale.
std::string draw_chart(const std::string& title, const std::string& peer, const std::vector<Pair>& pairs);

}  // namespace davit::test
