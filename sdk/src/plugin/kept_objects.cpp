#include "kept_objects.hpp"

#include <utility>

namespace davit::detail {
namespace {

constinit thread_local KeptObjects* innermost_kept_objects = nullptr;

}  // namespace

KeptObjects::KeptObjects() noexcept : outer_(std::exchange(innermost_kept_objects, this)) {}

KeptObjects::~KeptObjects() {
  innermost_kept_objects = outer_;
}

void KeptObjects::keep(const Object& object) {
  KeptObjects* const self = innermost_kept_objects;
  if (!self) return;
  if (self->newer_bytes_ >= kept_bytes) {
    (self->first_.empty() ? self->first_ : self->older_) = std::exchange(self->newer_, {});
    self->newer_bytes_ = 0;
  }
  self->newer_.push_back(object);
  self->newer_bytes_ += object.text().size();
}

}  // namespace davit::detail
