#include "fault.hpp"

#include <davit/text.hpp>

#include <array>
#include <string_view>

namespace davit::test::detail {

std::string Fault::name() const {
  // These are in the order of the enum.
  constexpr auto kinds = std::to_array<std::string_view>(
      {"none", "kill-before", "kill-after", "lost-reply", "409", "500", "html-404", "html-503", "late",
       "failover", "blind-failover", "cut", "html-404", "410"});
  return concat(target, ":", number, ":", kinds.at(static_cast<std::size_t>(kind)));
}

std::vector<Fault> faults_for(const Traffic& traffic, std::size_t steps, bool elects_a_leader) {
  using enum Fault::Kind;
  std::vector<Fault> faults;
  for (const auto& [target, count] : traffic.writes) {
    for (std::size_t number = 1; number <= count; ++number) {
      for (const auto kind :
           {KillBefore, KillAfter, LostReply, Conflict, ServerError, ProxyNotFound, ProxyUnavailable}) {
        faults.push_back({kind, target, number});
      }
    }
  }
  for (const std::string& target : traffic.watches) {
    faults.push_back({LateWatch, target, 1});
    for (std::size_t step = 1; step <= steps; ++step) {
      for (const auto kind : {CutWatch, WatchNotFound, WatchExpired}) faults.push_back({kind, target, step});
      if (elects_a_leader) faults.push_back({Failover, target, step});
      if (elects_a_leader && step > 1) faults.push_back({BlindFailover, target, step});
    }
  }
  return faults;
}

}  // namespace davit::test::detail
