#include "bridge/declarations.hpp"

#include <algorithm>

namespace davit::bridge {

bool Declarations::needs_leadership() const {
  return acts_on_leading || std::ranges::any_of(controllers, &Controller::needs_leadership);
}

bool Declarations::keeps_series_by_namespace() const {
  return std::ranges::any_of(metrics, &Metric::keeps_series_by_namespace);
}

}  // namespace davit::bridge
