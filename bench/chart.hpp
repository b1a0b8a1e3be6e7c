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

/// With three significant digits, or more before the point.
std::string short_number(double value);

/// An SVG with two bars for each pair, on a scale of its own.
std::string draw_chart(const std::string& title, const std::string& peer, const std::vector<Pair>& pairs);

}  // namespace davit::test
