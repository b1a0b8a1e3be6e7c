#pragma once

#include "client/operation.hpp"
#include "plan/admission.hpp"
#include "plan/kinds.hpp"
#include "plan/overlay.hpp"
#include "plan/owner_history.hpp"
#include "plan/write_log.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace davit::plan {

/// Answers writes as the API server would, but stores them only in the overlay. Every failure is thrown as
/// the API server's error. This class is thread-safe.
class LocalWriter {
 public:
  LocalWriter(Kinds& kinds, Overlay& overlay, Admission& admission, WriteLog& log, Findings& findings)
      : kinds_(kinds), overlay_(overlay), admission_(admission), log_(log), findings_(findings) {}

  /// Makes a plugin's write, and logs it if it changes anything. Returns the object as it now is.
  json::ObjectPtr perform(const api::Resource& resource, const client::Operation& operation,
                          const Author& author, const os::CancelScope& scope);

  /// Applies an object from a file, as `kubectl apply` would. Only what webhooks change in it is logged. The
  /// API server ignores a status in a file, and `keeps_status` overrides that.
  void apply(const api::Resource& resource, const Key& key, const Json& wanted, bool keeps_status,
             const os::CancelScope& scope);

  /// Returns `key`, with a name if it has none and the object has a generateName. Such a name is not in use.
  Key with_name(const api::Resource& resource, Key key, const Json& object);

 private:
  /// These two return nothing if another write to the object came first.
  std::optional<json::ObjectPtr> try_write(Admission::Request request, const client::Operation& operation,
                                           const Author& author, const os::CancelScope& scope);
  std::optional<json::ObjectPtr> try_delete(Admission::Request request, const client::Operation& operation,
                                            const Author& author, const os::CancelScope& scope);

  FieldOwners owners_for_apply(const api::Resource& resource, const json::ObjectPtr& object,
                               const Author& author, const Json& schema);
  /// Removes the references to `owner` from the objects that the plan has read or written, as the garbage
  /// collector would.
  void orphan_dependents(const json::Object& owner, const os::CancelScope& scope);

  /// Returns the object with the defaults of its schema, or null.
  Json read(const api::Resource& resource, const json::ObjectPtr& object, const os::CancelScope& scope);
  /// Does everything to a sent object that comes before admission.
  Json prepare(const Admission::Request& request, Json object, const os::CancelScope& scope);
  /// Runs the webhooks and the checks of the metadata and the schema. Returns the webhooks that have changed
  /// the object.
  std::vector<Author> admit(const Admission::Request& request, Json& object, const os::CancelScope& scope);
  json::ObjectPtr with_new_version(Json object);

  Kinds& kinds_;
  Overlay& overlay_;
  Admission& admission_;
  WriteLog& log_;
  Findings& findings_;
  OwnerHistory owners_;
  std::atomic<std::uint64_t> serial_ = 0;
  // This keeps the log in the order in which the writes were stored.
  std::mutex commit_mutex_;
};

}  // namespace davit::plan
