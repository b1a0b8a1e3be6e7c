#pragma once

#include <davit/object.hpp>

#include <cstddef>
#include <vector>

namespace davit::detail {

/// Keeps the objects that a callback has read until it returns. C++ gives no warning for a reference into a
/// temporary, as in `const Json& spec = (*ctx.get(cache, key))["spec"]`, and this makes that safe.
class KeptObjects {
 public:
  /// A callback can read without end, so only its first and its latest objects are kept: this much text of
  /// each.
  static constexpr std::size_t kept_bytes = std::size_t{2} << 20U;

  /// Becomes the calling thread's until it is destroyed. Callbacks may nest.
  KeptObjects() noexcept;
  KeptObjects(const KeptObjects&) = delete;
  KeptObjects& operator=(const KeptObjects&) = delete;
  ~KeptObjects();

  /// Does nothing outside a callback.
  static void keep(const Object& object);

 private:
  KeptObjects* const outer_;
  std::vector<Object> first_;
  std::vector<Object> older_;
  std::vector<Object> newer_;
  std::size_t newer_bytes_ = 0;
};

}  // namespace davit::detail
