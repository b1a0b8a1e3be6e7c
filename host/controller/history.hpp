#pragma once

#include "controller/work_queue.hpp"
#include "os/cancel_scope.hpp"
#include "os/lru.hpp"

#include <davit/json.hpp>
#include <davit/key.hpp>

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace davit::controller {

/// "KIND NAMESPACE/NAME", as causes and writes name an object.
std::string object_title(std::string_view kind, std::string_view ns, std::string_view name);

/// The last few reconciles of the keys that were reconciled last. It holds names, and never an object's
/// content. Safe from any thread.
class History {
 public:
  static constexpr std::size_t reconciles_per_name = 8;
  static constexpr std::size_t writes_per_reconcile = 8;

  struct Write {
    std::string_view verb;  ///< A literal.
    std::string object;
    std::string subresource;
    /// Empty unless it failed.
    std::string failure;
  };

  /// `names` is the number of distinct namespaces and names to remember.
  explicit History(std::size_t names) : enabled_(names > 0), by_name_(names) {}

  /// `write_count` includes writes that are not listed.
  void record(std::string_view controller, const WorkQueue::Item& item, os::Duration took,
              const Result& result, const std::vector<Write>& writes, std::size_t write_count);

  /// Oldest first: the reconciles of keys with that namespace and name, and those that were caused by or
  /// wrote the object with that title.
  [[nodiscard]] Json::Array about(const Key& key, std::string_view title) const;

 private:
  const bool enabled_;
  mutable std::mutex mutex_;
  // As JSON arrays, which take a third of the memory of structs.
  os::Lru<std::vector<std::string>> by_name_;
};

}  // namespace davit::controller
