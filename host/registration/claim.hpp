#pragma once

#include "os/cancel_scope.hpp"
#include "webhook/configuration.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <string>

namespace davit::registration {

/// Decides between processes of one host that want different webhooks, as during an upgrade: an annotation
/// on each object says whose content it has, and the process that started later wins.
class Claim {
 public:
  Claim(const webhook::Registration& registration, Time started);

  /// Whether the object has other content than ours, from a process that started later.
  [[nodiscard]] bool is_beaten_on(const Json& object) const;
  /// Marks the object as having our content, which answers any challenge. A mark for the same content stays,
  /// so a restart causes no write.
  void stamp(Json& object) const;

 private:
  std::string host_;
  std::string started_;
  std::string content_;
};

/// Finds out whether the process that beat ours on one object is still there. It may not be, after an upgrade
/// that was rolled back, and then its webhooks would stay with nobody to serve them.
class Challenge {
 public:
  explicit Challenge(os::Duration patience) : patience_(patience) {}

  /// Notes the state of the object, and adds a challenge to it when one is due. Returns true once a challenge
  /// has gone unanswered.
  bool press(Json& object, os::Instant now);
  /// When to press again.
  [[nodiscard]] os::Instant due() const noexcept { return since_ + patience_; }
  void drop() { seen_.clear(); }

 private:
  os::Duration patience_;
  std::string seen_;
  os::Instant since_;
};

}  // namespace davit::registration
