#pragma once

#include "pvcscaling/api/caches.hpp"
#include "pvcscaling/api/names.hpp"

#include <davit/webhook.hpp>

#include <atomic>
#include <optional>
#include <string>

namespace pvcscaling {

/// The mutating webhook that injects the disk sidecar into Pods that have opted in. It never denies a
/// well-formed Pod.
class Injector {
 public:
  Injector(const Caches& caches, davit::Metric injections) : caches_(caches), injections_(injections) {}

  davit::Verdict admit(davit::Context& ctx, const davit::Review& review, Json& pod);

 private:
  std::optional<davit::Object> find_inspector(davit::Context& ctx, const davit::Key& key) const;
  bool is_block(const davit::Context& ctx, const davit::Key& pvc) const;
  bool has_native_sidecars(davit::Context& ctx);
  void report_result(davit::Context& ctx, const davit::Review& review,
                     const std::optional<davit::Object>& inspector, std::string_view skip_reason) const;

  const Caches caches_;
  const davit::Metric injections_;
  std::atomic<bool> has_native_sidecars_ = false;
};

}  // namespace pvcscaling
