// A cache can keep only some fields of its objects. A write that is made from such an object must not wipe
// the fields which the plugin never saw.
#pragma once

#include "api/request.hpp"
#include "cache/store.hpp"
#include "client/cluster_client.hpp"
#include "json/object.hpp"
#include "os/cancel_scope.hpp"

#include <davit/json.hpp>

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct davit_cache;

namespace davit::bridge {

/// A write, with the part of the object that the plugin had seen when it made it.
struct PartialWrite {
  json::ObjectPtr seen;
  Json body;

  /// Reads the whole object from the API server. Throws `Code::Invalid`, naming a field, if the write would
  /// remove fields that the cache does not keep.
  void check(client::ClusterClient& cluster, const api::Resource& resource,
             const client::Operation& operation, const os::CancelScope& scope) const;
};

/// Remembers which caches one callback has read, and which objects it has read from the API server.
class ObjectSources {
 public:
  void note_cache(const davit_cache& cache, std::span<const json::ObjectPtr> objects);
  void note_reply(const json::Object& object);

  /// Returns the object from the most recently read cache that has it, or null.
  [[nodiscard]] json::ObjectPtr find(std::string_view api_version, std::string_view kind, std::string_view ns,
                                     std::string_view name) const;

  /// Returns the check that a write needs, or nothing if it cannot remove fields that the plugin never saw.
  /// This sends no request.
  [[nodiscard]] std::optional<PartialWrite> check_needed_for(std::string_view api_version,
                                                             std::string_view kind,
                                                             const client::Operation& operation) const;

 private:
  [[nodiscard]] std::pair<const davit_cache*, json::ObjectPtr> locate(std::string_view api_version,
                                                                      std::string_view kind,
                                                                      cache::Name name) const;

  /// The most recently read cache is last.
  std::vector<const davit_cache*> caches_;
  /// The UIDs of the objects that were last read whole, from the API server.
  std::set<std::string, std::less<>> whole_;
};

}  // namespace davit::bridge
