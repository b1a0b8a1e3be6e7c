#include "nodeagent/upkeep/upkeep.hpp"

namespace nodeagent {

void declare_upkeep_jobs(davit::Setup& /*setup*/, const std::shared_ptr<Agent>& /*agent*/) {}

}  // namespace nodeagent
