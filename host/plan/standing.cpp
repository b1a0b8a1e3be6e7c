#include "plan/standing.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

std::string identity_by_name(const Write& write) {
  return concat(write.verb_name(), " ", write.api_version, " ", write.title());
}

}  // namespace

std::string identity_of(const Write& write) {
  return write.origin.empty() ? identity_by_name(write) : concat(write.origin, " ", write.subresource);
}

Report Standing::filter(Report report, os::Instant now) {
  std::map<std::string, os::Instant> wanted;
  const auto is_recent = [&](std::initializer_list<std::string> identities) {
    os::Instant since = now;
    for (const std::string& identity : identities) {
      if (const auto known = since_.find(identity); known != since_.end())
        since = std::min(since, known->second);
    }
    for (const std::string& identity : identities) wanted[identity] = since;
    return now - since < settle_;
  };
  // A write counts as the same if either its name or its origin is, since the name of a new object may be
  // random, and its origin changes when the operator creates one of its siblings.
  std::erase_if(report.writes,
                [&](const Write& write) { return is_recent({identity_by_name(write), identity_of(write)}); });
  std::erase_if(report.effects, [&](const Effect& effect) {
    return is_recent({concat("effect ", effect.plugin, " ", effect.text)});
  });
  since_ = std::move(wanted);
  return report;
}

}  // namespace davit::plan
