#include "leaderelection/plugin_lease.hpp"

#include "api/identity.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <utility>

namespace davit::leaderelection {
namespace {

LeaderElector::Options as_borrowed(LeaderElector::Options options) {
  options.borrowed = true;
  return options;
}

}  // namespace

std::string new_plugin_lease_identity(std::string_view release) {
  return concat(api::new_process_identity(), "_", release);
}

bool is_replica_of(std::string_view release, std::string_view holder) {
  return holder.ends_with(concat("_", release));
}

PluginLease::PluginLease(api::Client& client, LeaderElector::Options options, std::string release)
    : title_(concat(options.ns, "/", options.name)),
      release_(std::move(release)),
      elector_(client, as_borrowed(std::move(options)), [this](std::string_view why) {
        lost_.request_stop();
        log::warning("lost a plugin's lease, so the plugin stands by again",
                     {{"lease", title_}, {"reason", why}});
      }) {}

void PluginLease::compete() {
  std::call_once(started_, [this] { elector_.start(); });
}

std::optional<os::Instant> PluginLease::wait_until_held(const os::CancelScope& scope) {
  if (!elector_.wait_until_leading(scope)) return std::nullopt;
  return elector_.vacant_since();
}

void PluginLease::check_held() {
  if (!elector_.leading()) throw Error(Code::Cancelled, concat("this host does not hold the Lease ", title_));
}

std::string PluginLease::other_program() {
  const std::string holder = elector_.observation().holder;
  return is_replica_of(release_, holder) ? "" : holder;
}

}  // namespace davit::leaderelection
