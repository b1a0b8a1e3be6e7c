#pragma once

#include "client/cluster_client.hpp"

#include <atomic>
#include <memory>

namespace davit::leaderelection {
class PluginLease;
}

namespace davit::bridge {

/// Sends a plugin's writes only while `lease` is held, and otherwise throws `Code::Cancelled`. That includes
/// writes that are queued or waiting for a retry when it is lost. Events are dropped in the same way.
///
/// Every replica answers admission requests and runs the plugin's start callback, so their writes are not
/// fenced. `is_starting` is true during that callback, and must outlive the result.
std::shared_ptr<client::ClusterClient> with_lease_fence(std::shared_ptr<client::ClusterClient> inner,
                                                        std::shared_ptr<leaderelection::PluginLease> lease,
                                                        const std::atomic<bool>& is_starting);

}  // namespace davit::bridge
