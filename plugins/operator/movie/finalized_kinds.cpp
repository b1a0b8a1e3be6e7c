#include "operator/movie/finalized_kinds.hpp"

#include "operator/object/finalizers.hpp"

#include <algorithm>
#include <map>

namespace kuberik {
namespace {

using davit::concat;
using davit::Context;
using davit::Object;

std::string group_kind_of(const Json& record) {
  return group_kind(record["apiVersion"].as_string(), record["kind"].as_string());
}

// Holds the state of one call of `update_finalized_kinds`.
class FinalizedKinds {
 public:
  FinalizedKinds(const SharedState& shared, Context& ctx, const Object& object, const Movie& movie,
                 StatusBuilder& builder)
      : shared_(shared), ctx_(ctx), object_(object), movie_(movie), builder_(builder) {}

  bool update(const std::vector<EntryCheck>& checks, bool only_current_spec) {
    const Json earlier = builder_.status().erase("finalizes");
    for (const Json& record : earlier.items()) {
      const Entry* const entry = movie_.entry_for(group_kind_of(record));
      if (entry && !entry->on_delete.empty()) {
        keep(record);
      } else if (!only_current_spec) {
        postpone(record);
      } else {
        // Prefer the entry's API version, which may be newer than the one in `status.finalizes`.
        release(entry ? record_of(*entry) : record, false);
      }
    }
    if (object_.deleting() && only_current_spec) release_unrecorded(earlier);
    for (std::size_t i = 0; i < checks.size(); ++i) {
      const Entry& entry = movie_.entries[i];
      if (!checks[i].problem && !entry.on_delete.empty()) keep(record_of(entry));
    }
    for (const auto& [kind, record] : records_) builder_.status().edit("finalizes").push(record);
    return released_ && (only_current_spec || !object_.deleting());
  }

 private:
  static Json record_of(const Entry& entry) {
    return {{"apiVersion", entry.api_version}, {"kind", entry.kind}};
  }

  void keep(const Json& record) { records_[group_kind_of(record)] = record; }

  void postpone(const Json& record) {
    keep(record);
    released_ = false;
  }

  // Removes finalizers for the entries with `onDelete` that `status.finalizes` does not list. A restored
  // Movie has lost its status, but its objects still have their finalizers.
  void release_unrecorded(const Json& recorded) {
    const auto entries = object_["spec"]["operates"].items();
    for (const Json& entry : entries.first(std::min(entries.size(), max_entries))) {
      const auto is_same_kind = [&](const Json& record) {
        return group_kind_of(record) == group_kind_of(entry);
      };
      if (!entry["onDelete"].as_string().empty() && std::ranges::none_of(recorded.items(), is_same_kind))
        release(entry, true);
    }
  }

  // Removes the finalizer from all objects of one kind. `is_unrecorded` means that only the spec names the
  // kind. Such an entry may never have worked, so a forbidden or invalid request for it must not block the
  // Movie's deletion.
  void release(const Json& record, bool is_unrecorded) {
    try {
      // A deletion cannot be undone. Any other Movie is confirmed with the API server, because the cache may
      // have missed an edit that put `onDelete` back.
      if (!object_.deleting()) ctx_.confirm(object_);
      const bool served =
          release_all(shared_, ctx_, movie_, {record["apiVersion"].as_string(), record["kind"].as_string()});
      // Keep the kind listed. Its version may be served again, and its objects would still have the
      // finalizer.
      if (!served && !object_.deleting()) keep(record);
    } catch (const davit::Error& error) {
      if (is_unrecorded && (is_forbidden(error) || error.code() == davit::Code::Invalid)) return;
      const std::string_view reason = is_forbidden(error) ? reasons::host_forbidden : reasons::release_failed;
      if (!error.is_conflict())
        builder_.add(group_kind_of(record), {reason, concat("cannot remove finalizers: ", error.what())});
      if (!is_unrecorded) keep(record);
      released_ = false;
    }
  }

  const SharedState& shared_;
  Context& ctx_;
  const Object& object_;
  const Movie& movie_;
  StatusBuilder& builder_;
  std::map<std::string, Json> records_;
  bool released_ = true;
};

}  // namespace

bool is_in_finalizes(const Json& status, const Entry& entry) {
  return std::ranges::any_of(status["finalizes"].items(),
                             [&](const Json& record) { return group_kind_of(record) == entry.group_kind(); });
}

bool update_finalized_kinds(const SharedState& shared, Context& ctx, const Object& object, const Movie& movie,
                            const std::vector<EntryCheck>& checks, bool only_current_spec,
                            StatusBuilder& builder) {
  return FinalizedKinds(shared, ctx, object, movie, builder).update(checks, only_current_spec);
}

}  // namespace kuberik
