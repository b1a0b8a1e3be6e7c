#pragma once

#include <davit/key.hpp>

#include <map>
#include <mutex>
#include <string>

namespace kuberik {

/// A thread-safe map from an object's key to a message. Few objects have one.
class MessageByKey {
 public:
  /// An empty message removes the key. Returns true if the key was added or removed, and false otherwise,
  /// even if its message changed.
  bool set(const davit::Key& key, std::string message);
  [[nodiscard]] std::string get(const davit::Key& key) const;
  /// Returns the message of the lowest key, or an empty string if there is none.
  [[nodiscard]] std::string first() const;
  void clear();

 private:
  mutable std::mutex mutex_;
  std::map<davit::Key, std::string> messages_;
};

}  // namespace kuberik
