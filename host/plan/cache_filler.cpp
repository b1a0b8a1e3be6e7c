#include "plan/cache_filler.hpp"

#include "os/threads.hpp"

#include <davit/text.hpp>

namespace davit::plan {

bool CacheFiller::catch_up(const os::CancelScope& scope) {
  for (bool any = false;; any = true) {
    const bool delivered = overlay_.deliver_events();
    // This lets new namespaces join, which adds caches, and retries the mappers that read an unsynced cache.
    for (bridge::Instance& plugin : plugins_) {
      if (plugin.state() == bridge::Instance::State::Running) plugin.supervise();
    }
    if (!fill_new_caches(scope) && !delivered) return any;
  }
}

bool CacheFiller::fill_new_caches(const os::CancelScope& scope) {
  constexpr std::size_t concurrent_lists = 8;
  const std::size_t before = tried_.size();
  os::ThreadPool pool("plan-list", {.threads = concurrent_lists});
  for (const auto& informer : caches_.informers()) {
    if (!tried_.insert(informer).second) continue;
    pool.post([this, informer, &scope] {
      const auto fail = [&](const Error& error) {
        informer->note_failure(error);
        findings_.add_error({}, concat("cannot list ", informer->spec().to_string(), ": ", error.what()));
      };
      try {
        overlay_.fill(informer, scope);
      } catch (const Error& error) {
        fail(error);
      } catch (const std::exception& error) {
        fail({Code::Failed, error.what()});
      }
    });
  }
  return tried_.size() > before;
}

}  // namespace davit::plan
