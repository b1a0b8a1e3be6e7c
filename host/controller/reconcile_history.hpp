#pragma once

#include "controller/changed_fields.hpp"
#include "controller/work_queue.hpp"
#include "os/cancel_scope.hpp"
#include "os/lru.hpp"

#include <davit/json.hpp>
#include <davit/key.hpp>

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace davit::controller {

/// Returns "KIND NAMESPACE/NAME", which is how causes and writes name an object.
std::string object_title(std::string_view kind, std::string_view ns, std::string_view name);

/// The last few reconciles of the most recently reconciled keys, for `davit why`. It holds the names of
/// objects and fields, and never a value. This class is thread-safe.
class ReconcileHistory {
 public:
  static constexpr std::size_t reconciles_per_name = 8;
  static constexpr std::size_t writes_per_reconcile = 8;
  static constexpr std::size_t warnings_per_write = 8;

  struct Write {
    std::string_view verb;  ///< This must point to a string literal.
    std::string object;
    std::string subresource;
    /// The error message, if the write failed.
    std::string failure;
    /// This is set for an update or a patch that succeeded, if its changes are known.
    std::optional<ChangedFields> fields;
    /// The API server's warnings about the fields that it dropped.
    std::vector<std::string> warnings;
  };

  /// `names` is the number of distinct namespaces and names to remember.
  explicit ReconcileHistory(std::size_t names) : enabled_(names > 0), by_name_(names) {}

  [[nodiscard]] bool enabled() const noexcept { return enabled_; }

  /// Records a finished reconcile. `write_count` also counts the writes that `writes` leaves out.
  void record(std::string_view controller, const WorkQueue::Item& item, os::Duration took,
              const Result& result, const std::vector<Write>& writes, std::size_t write_count);

  /// Returns, oldest first, the reconciles of keys with that namespace and name, and those that were caused
  /// by or wrote the object `title`.
  [[nodiscard]] Json::Array about(const Key& key, std::string_view title) const;

 private:
  const bool enabled_;
  mutable std::mutex mutex_;
  // The records of a name are JSON arrays, one on each line, which takes a fraction of the memory of structs.
  os::Lru<std::string> by_name_;
};

}  // namespace davit::controller
