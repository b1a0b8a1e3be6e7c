#include "cache/health.hpp"

#include <davit/text.hpp>

#include <utility>

namespace davit::cache {

std::optional<Error> Health::problem() const {
  const std::scoped_lock lock(mutex_);
  return problem_;
}

os::Cleanup Health::subscribe(std::function<void()> listener) {
  const std::scoped_lock lock(listening_);
  return os::Cleanup([this, position = listeners_.insert(listeners_.end(), std::move(listener))] {
    const std::scoped_lock leaving(listening_);
    listeners_.erase(position);
  });
}

void Health::note_listed() {
  if (!is_forbidden()) set(std::nullopt);
}

bool Health::note_watching() {
  const bool was_forbidden = is_forbidden();
  watching_ = true;
  set(std::nullopt);
  return was_forbidden;
}

void Health::note_failure(const Error& error) {
  watching_ = false;
  if (error.code() == Code::NoSuchKind || error.http_code() == 403) {
    set(error);
  } else if (problem() && !is_forbidden()) {
    set(Error(Code::NotSynced, concat("the cache has not synced yet: ", error.what())));
  }
}

void Health::set(std::optional<Error> problem) {
  {
    const std::scoped_lock lock(mutex_);
    const bool same = problem && problem_ ? problem->code() == problem_->code() : !problem && !problem_;
    forbidden_ = problem && problem->code() == Code::Refused;
    problem_ = std::move(problem);
    if (same) return;
  }
  const std::scoped_lock lock(listening_);
  for (const auto& listener : listeners_) listener();
}

}  // namespace davit::cache
