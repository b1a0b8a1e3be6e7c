#pragma once

#include "caches.hpp"
#include "stock.hpp"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sandbox {

/// Finds a claim its Sandbox. A claim controls at most one, and a Sandbox serves at most one claim.
class Binder {
 public:
  /// A write that would bind a claim, and has had no answer. Until it is known to have failed, nothing else
  /// may be tried.
  struct Doubt {
    /// The member as it was when the adoption was sent, or none for a cold start.
    std::optional<davit::Object> member;
  };

  Binder(const ExtensionCaches& caches, std::shared_ptr<Stock> stock, std::vector<std::string> label_domains)
      : caches_(caches), stock_(std::move(stock)), label_domains_(std::move(label_domains)) {}

  /// The Sandbox that the claim controls, if any.
  std::optional<davit::Object> bound(davit::Context& ctx, const davit::Object& claim) const;

  // These throw `Rejection`.

  /// Adopts a member or starts cold. Returns none if the claim should wait for a member's address.
  std::optional<davit::Object> bind(davit::Context& ctx, const davit::Object& claim,
                                    std::optional<Doubt>& doubt) const;
  /// Brings the metadata of a bound Sandbox in step with its claim.
  void follow(davit::Context& ctx, const davit::Object& claim, const davit::Object& sandbox) const;

 private:
  struct Source {
    davit::Object pool;
    davit::Object sandbox_template;
  };

  Source source_of(davit::Context& ctx, const davit::Object& claim) const;
  static std::optional<davit::Object> adopt(davit::Context& ctx, const davit::Object& claim,
                                            const Source& source, const davit::Object& member,
                                            std::optional<Doubt>& doubt);
  static davit::Object start_cold(davit::Context& ctx, const davit::Object& claim, const Source& source,
                                  std::optional<Doubt>& doubt);

  const ExtensionCaches caches_;
  const std::shared_ptr<Stock> stock_;
  const std::vector<std::string> label_domains_;
};

/// The member that the claim names, by its annotation or by the label of old releases, or nothing.
std::string_view named_sandbox(const davit::Object& claim);

}  // namespace sandbox
