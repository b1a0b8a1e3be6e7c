#pragma once

#include "fixture.hpp"

#include <algorithm>
#include <set>

namespace davit::test {
using Lines = std::set<std::string>;

inline Lines lines_of(const std::string& text) {
  const auto lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

inline Lines difference(Lines these, const Lines& those) {
  std::erase_if(these, [&](const std::string& line) { return those.contains(line); });
  return these;
}

inline Osc one_service(std::string_view text) {
  return {.files = {file("/etc/a", text, "permissions: 0640")},
          .units = {service("a", "filePaths: [/etc/a]")}};
}

/// Adds ways to tell whether the node or the cluster has changed.
class InspectedNodeAgent : public NodeAgent {
 protected:
  /// Lists each file in /etc with its hash and mode. For /etc and /var, it also lists each symlink with its
  /// target, each temporary file, and each directory whose mode is not 755.
  [[nodiscard]] Lines contents() const {
    return lines_of(machine.sh(R"(
        find /etc /var -name '.*' -printf 'unfinished %p\n' -o -type l -printf '%p -> %l\n' -o -type d -not -perm 755 -print
        find /etc -type f -not -name '.*' | sort >/tmp/files
        xargs stat -c %a </tmp/files >/tmp/modes
        xargs md5sum </tmp/files | paste - /tmp/modes)"));
  }

  [[nodiscard]] std::string last_reload() const {
    return machine.property("", "UnitsLoadTimestampMonotonic");
  }

  [[nodiscard]] std::size_t api_writes() const {
    return static_cast<std::size_t>(std::ranges::count_if(host->requests(), &Audited::is_write));
  }
};

}  // namespace davit::test
