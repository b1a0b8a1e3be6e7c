#pragma once

#include "sandbox/extensions/api/caches.hpp"
#include "sandbox/extensions/claim/claim_rules.hpp"
#include "sandbox/extensions/template/isolation.hpp"
#include "sandbox/extensions/warmpool/stock.hpp"

#include <memory>
#include <optional>
#include <string>
#include <utility>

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

  /// What a claim has. If both fields are empty, the claim may bind a Sandbox.
  struct Lookup {
    /// The Sandbox that the claim controls.
    std::optional<davit::Object> sandbox;
    /// Why a restored claim that controls no Sandbox must wait for its old one.
    std::optional<std::string> reason_to_wait;
  };

  Binder(const ExtensionCaches& caches, std::shared_ptr<Stock> stock, Isolation isolation,
         MetadataRules rules)
      : caches_(caches),
        stock_(std::move(stock)),
        isolation_(std::move(isolation)),
        rules_(std::move(rules)) {}

  /// Finds the claim's Sandbox, and takes back one that a restore has left without its owner.
  Lookup look_up(davit::Context& ctx, const davit::Object& claim) const;
  /// Deletes the claim's other Sandboxes, once its status names `kept`.
  void remove_extras(davit::Context& ctx, const davit::Object& claim, const davit::Object& kept) const;

  // These throw `Rejection`.

  /// Adopts a member or starts cold. Returns none if the claim should wait for a member's address.
  std::optional<davit::Object> bind(davit::Context& ctx, const davit::Object& claim,
                                    std::optional<Doubt>& doubt) const;
  /// Brings the metadata of a bound Sandbox in step with its claim and its own template. The pool plays no
  /// part.
  void follow(davit::Context& ctx, const davit::Object& claim, const davit::Object& sandbox) const;

 private:
  struct Source {
    davit::Object pool;
    davit::Object sandbox_template;
  };

  Source source_of(davit::Context& ctx, const davit::Object& claim) const;
  Stock::Offer reserve(const davit::Context& ctx, const davit::Object& claim, const Source& source) const;
  static std::optional<davit::Object> adopt(davit::Context& ctx, const davit::Object& claim,
                                            const Source& source, const davit::Object& member,
                                            std::optional<Doubt>& doubt);
  static davit::Object start_cold(davit::Context& ctx, const davit::Object& claim, const Source& source,
                                  std::optional<Doubt>& doubt);

  const ExtensionCaches caches_;
  const std::shared_ptr<Stock> stock_;
  const Isolation isolation_;
  const MetadataRules rules_;
};

/// The member that the claim names, by its annotation or by the label of old releases, or nothing.
std::string_view named_sandbox(const davit::Object& claim);

}  // namespace sandbox
