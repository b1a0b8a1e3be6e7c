#pragma once

#include <davit/condition_error.hpp>
#include <davit/error.hpp>

#include <string_view>

namespace kuberik {

namespace reasons {

// Of both.
inline constexpr std::string_view not_admitted = "NotAdmitted";

// Of Plays.
inline constexpr std::string_view invalid_spec = "InvalidSpec";
inline constexpr std::string_view name_conflict = "NameConflict";
inline constexpr std::string_view input_too_large = "InputTooLarge";
inline constexpr std::string_view rejected = "Rejected";
inline constexpr std::string_view restored = "Restored";
inline constexpr std::string_view frame_failed = "FrameFailed";
inline constexpr std::string_view scene_not_passed = "SceneNotPassed";

// Of Movies.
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

/// The result of `read`, whose refusal of a field becomes the problem InvalidSpec.
template <class Read>
auto as_invalid_spec(const Read& read) {
  try {
    return read();
  } catch (const davit::Error& error) {
    throw ConditionError(reasons::invalid_spec, error.what());
  }
}

}  // namespace kuberik
