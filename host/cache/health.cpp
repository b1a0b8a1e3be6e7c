#include "cache/health.hpp"

#include <davit/text.hpp>

#include <utility>

namespace davit::cache {
namespace {

bool is_forbidden(const std::optional<Error>& problem) {
  return problem && problem->code() == Code::Refused;
}

}  // namespace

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
  if (!is_forbidden(problem())) set(std::nullopt);
}

bool Health::note_watching() {
  const bool was_forbidden = is_forbidden(problem());
  set(std::nullopt);
  return was_forbidden;
}

void Health::note_failure(const Error& error) {
  if (error.code() == Code::NoSuchKind || error.http_code() == 403) {
    set(error);
  } else if (problem()) {
    set(Error(Code::NotSynced, concat("the cache has not synced yet: ", error.what())));
  }
}

void Health::set(std::optional<Error> problem) {
  {
    const std::scoped_lock lock(mutex_);
    const bool same = problem && problem_ ? problem->code() == problem_->code() : !problem && !problem_;
    problem_ = std::move(problem);
    if (same) return;
  }
  const std::scoped_lock lock(listening_);
  for (const auto& listener : listeners_) listener();
}

}  // namespace davit::cache
