#pragma once

#include <davit/key.hpp>

#include <map>
#include <mutex>
#include <string>

namespace kuberik {

/// A text for each of the few objects that have one. Safe from any thread.
class MessageByKey {
 public:
  /// An empty text removes the note. Returns whether the object gained or lost one.
  bool set(const davit::Key& key, std::string message);
  [[nodiscard]] std::string get(const davit::Key& key) const;
  /// That of the first object, or nothing.
  [[nodiscard]] std::string first() const;
  void clear();

 private:
  mutable std::mutex mutex_;
  std::map<davit::Key, std::string> messages_;
};

}  // namespace kuberik
