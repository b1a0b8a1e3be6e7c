/// Asks the API server what a user may do. It needs the RBAC permission to create
/// `kinds::subject_access_review`.
#pragma once

#include <davit/context.hpp>
#include <davit/json.hpp>
#include <davit/kind.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace davit {

namespace kinds {
inline constexpr Kind subject_access_review{"authorization.k8s.io/v1", "SubjectAccessReview",
                                            "subjectaccessreviews", true};
}

/// The attributes of a request that an authorizer decides on.
struct Action {
  std::string_view verb;
  std::string_view group;
  std::string_view resource;
  std::string_view subresource;
  std::string_view ns;
  std::string_view name;
};

/// Returns a ServiceAccount with its three groups, in the form of an AdmissionRequest's `userInfo`.
Json service_account_user(std::string_view ns, std::string_view name);

/// Sends a SubjectAccessReview for `user`, which is a `userInfo`. If that request fails, this throws and does
/// not return false.
bool is_allowed(Context& ctx, const Json& user, const Action& action);

/// Caches the results of `is_allowed` for `lifetime`. This class is thread-safe.
class AccessCache {
 public:
  explicit AccessCache(std::chrono::milliseconds lifetime) : lifetime_(lifetime) {}

  bool allows(Context& ctx, const Json& user, const Action& action);
  /// Drops every cached result, including those of requests that are in flight.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  struct Answer {
    bool allowed = false;
    Clock::time_point expiry;
  };

  const std::chrono::milliseconds lifetime_;
  std::mutex mutex_;
  std::map<std::string, Answer> answers_;
  std::uint64_t clearings_ = 0;
  Clock::time_point next_sweep_;
};

}  // namespace davit
