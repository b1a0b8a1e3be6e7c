#include "operator/state/movie_state.hpp"

#include <algorithm>
#include <utility>

namespace kuberik {

using davit::Key;

namespace {

bool is_same_spec(const Movie& a, const Movie& b) {
  return a.uid == b.uid && a.generation == b.generation;
}

}  // namespace

std::shared_ptr<const Authorization> MovieState::authorization() const {
  const std::scoped_lock lock(mutex_);
  return authorization_;
}

std::vector<std::string> MovieState::set_authorization(Authorization authorization, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const auto before =
      std::exchange(authorization_, std::make_shared<const Authorization>(std::move(authorization)));
  std::erase_if(superseded_, [](const auto& one) { return one.expired(); });
  superseded_.emplace_back(before);

  const bool edited = !before || !is_same_spec(before->movie, authorization_->movie);
  if (edited) {
    forbidden_requests.clear();
    over_limit.clear();
    pruned_statuses.clear();
  }
  std::vector<std::string> kinds;
  for (const Entry& entry : authorization_->movie.entries) {
    std::string kind = entry.group_kind();
    if (edited || (authorization_->allows(kind, now) && !before->allows(kind, now)))
      kinds.push_back(std::move(kind));
  }
  return kinds;
}

bool MovieState::only_current_spec_in_use() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(superseded_, [&](const auto& one) {
    const auto in_use = one.lock();
    return !in_use || is_same_spec(in_use->movie, authorization_->movie);
  });
}

std::shared_ptr<MovieState> MovieStates::find(const Key& movie) const {
  const std::scoped_lock lock(mutex_);
  const auto found = states_.find(movie);
  return found == states_.end() ? nullptr : found->second;
}

std::shared_ptr<MovieState> MovieStates::get_or_create(const Key& movie) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<MovieState>& state = states_[movie];
  if (!state) state = std::make_shared<MovieState>();
  return state;
}

void MovieStates::erase(const Key& movie) {
  const std::scoped_lock lock(mutex_);
  states_.erase(movie);
}

}  // namespace kuberik
