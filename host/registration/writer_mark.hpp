#pragma once

#include "os/cancel_scope.hpp"
#include "webhook/configuration.hpp"

#include <davit/json.hpp>
#include <davit/time.hpp>

#include <cstdint>
#include <string>

namespace davit::registration {

/// Decides between processes of one host that want different webhooks, as during a rolling upgrade. An
/// annotation on each object says which process wrote its content, and the process that started later wins.
class WriterMark {
 public:
  WriterMark(const webhook::WebhookSet& webhook_set, Time started);

  /// Returns whether the object has different content, written by a process that started later than this one.
  [[nodiscard]] bool has_newer_writer(const Json& object) const;
  /// Returns whether the object was last written by a process that wanted the same webhooks as this one.
  [[nodiscard]] bool has_same_content(const Json& object) const;
  /// Returns whether that other host wrote the object in a process that started later than this one.
  [[nodiscard]] bool has_newer_writer_in(std::string_view host, const Json& object) const;
  /// Marks the object as having this process's content, and removes any liveness challenge. An existing mark
  /// for the same content is kept, so that a restart causes no write.
  void stamp(Json& object) const;

 private:
  std::string host_;
  std::string started_;
  std::string content_;
};

/// Checks whether the newer writer of an object is still running, by adding a challenge annotation that a
/// live writer removes. After an upgrade is rolled back that writer is gone, and its webhooks would otherwise
/// stay registered with nothing to serve them.
class WriterLivenessCheck {
 public:
  enum class Writer : std::uint8_t { MayBeRunning, Gone };

  explicit WriterLivenessCheck(os::Duration timeout) : timeout_(timeout) {}

  /// Observes the object, and adds a challenge to it when one is due. Returns `Gone` once a challenge has
  /// gone unanswered for the timeout.
  Writer probe(Json& object, os::Instant now);
  /// Returns when to call `probe` again.
  [[nodiscard]] os::Instant due() const noexcept { return since_ + timeout_; }
  void reset() { seen_.clear(); }

 private:
  os::Duration timeout_;
  std::string seen_;
  os::Instant since_;
};

}  // namespace davit::registration
