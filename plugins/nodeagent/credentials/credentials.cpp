#include "nodeagent/credentials/credentials.hpp"

namespace nodeagent {

void declare_credentials_jobs(davit::Setup& /*setup*/, const std::shared_ptr<Agent>& /*agent*/) {}

}  // namespace nodeagent
