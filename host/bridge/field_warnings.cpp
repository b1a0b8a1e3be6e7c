#include "bridge/field_warnings.hpp"

#include "bridge/call.hpp"
#include "bridge/convert.hpp"

#include <davit/names.hpp>

#include <algorithm>
#include <utility>

namespace davit::bridge {

std::function<void(const std::string&)> FieldWarnings::handler_for(const davit_call& call,
                                                                   const davit_request& request,
                                                                   std::shared_ptr<Texts> texts) {
  return [this, &call, texts = std::move(texts), kind = copy(request.kind)](const std::string& warning) {
    // A write that is retried gets the same warnings again.
    if (texts->size() < controller::ReconcileHistory::warnings_per_write &&
        std::ranges::count(*texts, warning) == 0) {
      texts->push_back(warning);
    }
    if (!is_new(concat(call.controller, " ", call.key ? call.key->to_string() : "", " ", kind, " ", warning)))
      return;
    call.log(log::Level::Warning, "the API server dropped a field of a write",
             {{{"kind", kind}, {"warning", warning}}});
  };
}

bool FieldWarnings::is_new(const std::string& subject) {
  const std::string hash = short_hash(subject, 16);
  const std::scoped_lock lock(mutex_);
  return !std::exchange(logged_[hash], true);
}

}  // namespace davit::bridge
