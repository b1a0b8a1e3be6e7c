#include <davit/access.hpp>

#include <davit/text.hpp>

namespace davit {
namespace {

Json review_spec(const Json& user, const Action& action) {
  return {{"user", user["username"]},
          {"uid", user["uid"]},
          {"groups", user["groups"]},
          {"extra", user["extra"]},
          {"resourceAttributes",
           {{"verb", action.verb},
            {"group", action.group},
            {"resource", action.resource},
            {"subresource", action.subresource},
            {"namespace", action.ns},
            {"name", action.name}}}};
}

}  // namespace

Json service_account_user(std::string_view ns, std::string_view name) {
  return {{"username", concat("system:serviceaccount:", ns, ":", name)},
          {"groups", Json::array({"system:serviceaccounts", concat("system:serviceaccounts:", ns),
                                  "system:authenticated"})}};
}

bool is_allowed(Context& ctx, const Json& user, const Action& action) {
  const Object review = ctx.create({{"apiVersion", kinds::subject_access_review.api_version},
                                    {"kind", kinds::subject_access_review.name},
                                    {"spec", review_spec(user, action)}});
  // `evaluationError` is ignored, because it is routine beside a denial: one binding to a missing role causes
  // it.
  return review["status"]["allowed"].as_bool();
}

bool AccessCache::allows(Context& ctx, const Json& user, const Action& action) {
  const std::string question = review_spec(user, action).dump();
  const Clock::time_point asked = Clock::now();
  std::unique_lock lock(mutex_);
  if (asked >= next_sweep_) {
    std::erase_if(answers_, [&](const auto& entry) { return entry.second.expiry <= asked; });
    next_sweep_ = asked + lifetime_;
  }
  if (const auto known = answers_.find(question); known != answers_.end() && known->second.expiry > asked) {
    return known->second.allowed;
  }
  const std::uint64_t clearings = clearings_;
  lock.unlock();

  const bool allowed = is_allowed(ctx, user, action);
  lock.lock();
  if (clearings == clearings_) answers_[question] = {allowed, asked + lifetime_};
  return allowed;
}

void AccessCache::clear() {
  const std::scoped_lock lock(mutex_);
  answers_.clear();
  ++clearings_;
}

}  // namespace davit
