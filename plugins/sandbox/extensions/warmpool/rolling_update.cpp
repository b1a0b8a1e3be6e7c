#include "sandbox/extensions/warmpool/rolling_update.hpp"

#include "sandbox/core/names.hpp"

#include <algorithm>
#include <charconv>
#include <tuple>

namespace sandbox {
namespace {

std::optional<RollingStep> parse_step(std::string_view text) {
  RollingStep step{.is_percentage = text.ends_with('%')};
  if (step.is_percentage) text.remove_suffix(1);
  const auto [parsed_to, error] = std::from_chars(text.data(), text.data() + text.size(), step.amount);
  if (error != std::errc() || parsed_to != text.data() + text.size()) return std::nullopt;
  if (step.amount < 1 || (step.is_percentage && step.amount > 100)) return std::nullopt;
  return step;
}

}  // namespace

std::int64_t RollingStep::of(std::int64_t replicas) const {
  return is_percentage ? std::max<std::int64_t>(1, replicas * amount / 100) : amount;
}

ParsedAnnotation<RollingStep> rolling_step(const davit::Json& pool) {
  return parse_annotation(pool, annotations::rolling_update, parse_step,
                          "a positive whole number, or a percentage from 1% to 100%");
}

std::vector<std::size_t> next_to_roll(std::span<const SandboxSummary* const> sandboxes,
                                      const std::vector<bool>& must_delete, const TemplateRevision& revision,
                                      std::int64_t min_kept) {
  std::vector<std::size_t> stale;
  std::int64_t replaced = 0;
  for (std::size_t i = 0; i < sandboxes.size(); ++i) {
    if (sandboxes[i]->terminating || must_delete[i]) continue;
    if (revision.is_stale(*sandboxes[i])) {
      stale.push_back(i);
    } else if (sandboxes[i]->ready) {
      ++replaced;
    }
  }
  const std::int64_t count =
      std::clamp<std::int64_t>(std::ssize(stale) + replaced - min_kept, 0, std::ssize(stale));
  std::ranges::partial_sort(stale, stale.begin() + count, std::ranges::greater(), [&](std::size_t i) {
    return std::tuple(!sandboxes[i]->ready, sandboxes[i]->created, i);
  });
  stale.resize(static_cast<std::size_t>(count));
  return stale;
}

bool is_roll_stalled(std::span<const SandboxSummary* const> sandboxes, const TemplateRevision& revision,
                     std::chrono::nanoseconds readiness_grace, davit::Time now) {
  const auto is_waiting = [&](const SandboxSummary* pooled) {
    return !pooled->terminating && revision.is_stale(*pooled);
  };
  const auto is_stuck = [&](const SandboxSummary* pooled) {
    return !pooled->terminating && !pooled->ready && !revision.is_stale(*pooled) &&
           (pooled->finished || now - pooled->not_ready_since >= readiness_grace);
  };
  return std::ranges::any_of(sandboxes, is_waiting) && std::ranges::any_of(sandboxes, is_stuck);
}

}  // namespace sandbox
