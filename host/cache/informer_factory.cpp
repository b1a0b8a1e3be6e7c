#include "cache/informer_factory.hpp"

#include <davit/kind.hpp>

#include <utility>

namespace davit::cache {

struct InformerFactory::Running {
  Running(WatchSpec spec, const std::optional<Reflector::Deps>& deps) : informer(std::move(spec)) {
    if (deps) reflector.emplace(informer, *deps);
  }

  Informer informer;
  std::optional<Reflector> reflector;
};

std::shared_ptr<Informer> InformerFactory::acquire(const WatchSpec& spec) {
  const WatchSpec key = spec.normalised();
  const std::scoped_lock lock(mutex_);
  std::erase_if(running_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Running> running = running_[key].lock();
  if (!running) running_[key] = running = std::make_shared<Running>(key, deps_);
  return {running, &running->informer};
}

std::vector<std::shared_ptr<Informer>> InformerFactory::covering(const api::Resource& resource,
                                                                 std::string_view ns) {
  std::vector<std::shared_ptr<Informer>> found;
  for (const auto& running : all()) {
    const WatchSpec& spec = running->informer.spec();
    if (spec.kind == resource.kind && group_of(spec.api_version) == resource.group &&
        (spec.ns.empty() || spec.ns == ns)) {
      found.emplace_back(running, &running->informer);
    }
  }
  return found;
}

std::vector<std::shared_ptr<Informer>> InformerFactory::informers() {
  std::vector<std::shared_ptr<Informer>> found;
  for (const auto& running : all()) found.emplace_back(running, &running->informer);
  return found;
}

void InformerFactory::retry_now() {
  for (const auto& running : all()) {
    if (running->reflector) running->reflector->retry_now();
  }
}

void InformerFactory::relist_if_older_than(os::Instant time) {
  for (const auto& running : all()) {
    if (running->reflector) running->reflector->relist_if_older_than(time);
  }
}

std::vector<std::shared_ptr<InformerFactory::Running>> InformerFactory::all() {
  std::vector<std::shared_ptr<Running>> alive;
  const std::scoped_lock lock(mutex_);
  alive.reserve(running_.size());
  for (const auto& [spec, weak] : running_) {
    if (auto running = weak.lock()) alive.push_back(std::move(running));
  }
  return alive;
}

}  // namespace davit::cache
