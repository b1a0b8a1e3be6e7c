#pragma once

#include <davit/object.hpp>

#include <cstddef>
#include <vector>

namespace davit::detail {

/// Keeps the objects that a callback has read until it returns. C++ gives no warning for a reference into a
/// temporary, as in `const Json& spec = (*ctx.get(cache, key))["spec"]`, and this makes that safe.
class KeptObjects {
 public:
  /// A callback can read any number of objects, so only this many bytes of its first objects, and as many of
  /// its latest, are kept.
  static constexpr std::size_t kept_bytes = std::size_t{2} << 20U;

  /// This becomes the calling thread's current set until it is destroyed. Callbacks may nest.
  KeptObjects() noexcept;
  KeptObjects(const KeptObjects&) = delete;
  KeptObjects& operator=(const KeptObjects&) = delete;
  ~KeptObjects();

  /// Adds `object` to the calling thread's current set. It does nothing outside a callback.
  static void keep(const Object& object);

 private:
  KeptObjects* const outer_;
  std::vector<Object> first_;
  std::vector<Object> older_;
  std::vector<Object> newer_;
  std::size_t newer_bytes_ = 0;
};

}  // namespace davit::detail
