#pragma once

#include <davit/condition_error.hpp>
#include <davit/error.hpp>

#include <string_view>

namespace kuberik {

namespace reasons {

// This reason applies to both Movies and Plays.
inline constexpr std::string_view not_admitted = "NotAdmitted";

// These reasons appear in a Play's `status.reason`. A Movie can have InvalidSpec too.
inline constexpr std::string_view invalid_spec = "InvalidSpec";
inline constexpr std::string_view name_conflict = "NameConflict";
inline constexpr std::string_view input_too_large = "InputTooLarge";
inline constexpr std::string_view rejected = "Rejected";
inline constexpr std::string_view restored = "Restored";
inline constexpr std::string_view frame_failed = "FrameFailed";
inline constexpr std::string_view scene_not_passed = "SceneNotPassed";

// These reasons appear in a Movie's Ready condition.
inline constexpr std::string_view watching = "Watching";
inline constexpr std::string_view not_synced = "NotSynced";
inline constexpr std::string_view kind_not_found = "KindNotFound";
inline constexpr std::string_view kind_not_allowed = "KindNotAllowed";
inline constexpr std::string_view kind_conflict = "KindConflict";
inline constexpr std::string_view forbidden = "Forbidden";
inline constexpr std::string_view host_forbidden = "HostForbidden";
inline constexpr std::string_view definition_not_allowed = "DefinitionNotAllowed";
inline constexpr std::string_view no_status_subresource = "NoStatusSubresource";
inline constexpr std::string_view release_failed = "ReleaseFailed";
inline constexpr std::string_view too_many_plays = "TooManyPlays";

}  // namespace reasons

using davit::ConditionError;

/// Returns the result of `read`. A `davit::Error` that it throws, such as a `Field`'s validation error,
/// becomes a `ConditionError` with the reason InvalidSpec.
template <class Read>
auto as_invalid_spec(const Read& read) {
  try {
    return read();
  } catch (const davit::Error& error) {
    throw ConditionError(reasons::invalid_spec, error.what());
  }
}

}  // namespace kuberik
