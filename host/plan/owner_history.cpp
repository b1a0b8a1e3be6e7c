#include "plan/owner_history.hpp"

#include <utility>

namespace davit::plan {

void OwnerHistory::record(Write write) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = by_uid_[std::string(write.after->uid())];
  if (!write.before) entry.is_complete = true;
  entry.pending.push_back(std::move(write));
}

FieldOwners OwnerHistory::owners_of(std::string_view uid, const Json& schema) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_uid_.find(uid);
  if (found == by_uid_.end()) return {};
  Entry& entry = found->second;
  for (const Write& write : std::exchange(entry.pending, {})) {
    entry.owners.record(write.manager, write.before ? Json::parse(write.before->text()) : Json(),
                        Json::parse(write.after->text()), write.wanted, schema);
  }
  return entry.owners;
}

bool OwnerHistory::is_complete(std::string_view uid) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_uid_.find(uid);
  return found != by_uid_.end() && found->second.is_complete;
}

}  // namespace davit::plan
