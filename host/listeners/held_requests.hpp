#pragma once

#include <davit/key.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace davit::listeners {

class Connection;

/// The connections whose request is held, by the keys that release them. It is used on the port's I/O thread
/// only.
class HeldRequests {
  using Waiters = std::multimap<Key, Connection*>;

 public:
  /// Keeps one connection in the set for as long as it exists.
  class Entry {
   public:
    Entry(HeldRequests& set, Connection& connection, const std::vector<Key>& keys);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

   private:
    HeldRequests& set_;
    std::vector<Waiters::iterator> positions_;
  };

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// Counts a release of `key`, and returns the connections that wait for it, oldest first.
  std::vector<Connection*> release(const Key& key);

  /// Returns the number of releases so far.
  [[nodiscard]] std::uint64_t releases() const noexcept { return releases_; }
  /// Returns whether one of the keys may have been released since `releases()` returned `since`. A handler on
  /// another thread may have read an object just before it changed. The result is sometimes wrongly true.
  [[nodiscard]] bool may_have_missed(const std::vector<Key>& keys, std::uint64_t since) const;

 private:
  static constexpr std::size_t buckets = 1024;
  static std::size_t bucket_of(const Key& key);

  Waiters waiters_;
  std::size_t size_ = 0;
  std::uint64_t releases_ = 0;
  /// The number of the latest release of any key with each hash.
  std::array<std::uint64_t, buckets> last_release_{};
};

}  // namespace davit::listeners
