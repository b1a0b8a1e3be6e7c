/// Asking the API server what someone may do. It needs the right to create `kinds::subject_access_review`.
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

/// A request as an authoriser sees it.
struct Action {
  std::string_view verb;
  std::string_view group;
  std::string_view resource;
  std::string_view subresource;
  std::string_view ns;
  std::string_view name;
};

/// A service account with its three groups, shaped as the `userInfo` of an AdmissionRequest.
Json service_account_user(std::string_view ns, std::string_view name);

/// `user` is a `userInfo`. Throws if the review fails, which is no denial.
bool is_allowed(Context& ctx, const Json& user, const Action& action);

/// Remembers the answers of `is_allowed` for a time. Safe from any thread.
class AccessCache {
 public:
  explicit AccessCache(std::chrono::milliseconds lifetime) : lifetime_(lifetime) {}

  bool allows(Context& ctx, const Json& user, const Action& action);
  /// Drops every answer, those on their way included.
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
