#include "manager/live_client.hpp"

#include "api/client.hpp"
#include "api/write_limiter.hpp"
#include "client/object_client.hpp"
#include "events/event_recorder.hpp"

namespace davit::manager {

json::ObjectPtr LiveClient::perform(const api::Resource& resource, const client::Operation& operation,
                                    const os::CancelScope& scope) {
  return objects_.perform(resource, operation, scope, plugin_);
}

std::vector<json::ObjectPtr> LiveClient::list(const api::Resource& resource, const cache::WatchSpec& spec,
                                              const os::CancelScope& scope) {
  return objects_.list(resource, spec, scope);
}

std::string LiveClient::get_path(const std::string& path, std::size_t max_bytes,
                                 const os::CancelScope& scope) {
  return objects_.get_path(path, max_bytes, scope);
}

void LiveClient::record_event(const client::EventInput& event) {
  events_.record(event);
}

bool LiveClient::has_write_backlog(std::string_view ns) const {
  return api_.write_limiter().has_backlog({plugin_, std::string(ns)}, os::Clock::now());
}

std::size_t LiveClient::write_limit(std::string_view ns) const {
  return api_.write_limiter().limit_for({plugin_, std::string(ns)});
}

}  // namespace davit::manager
