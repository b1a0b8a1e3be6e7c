#pragma once

#include <davit/error.hpp>

#include <stdexcept>
#include <string>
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

/// Why a Play or a Movie cannot work, as its status will say.
class Problem : public std::runtime_error {
 public:
  /// `reason` is one of the constants above.
  Problem(std::string_view reason, const std::string& message)
      : std::runtime_error(message), reason_(reason) {}

  [[nodiscard]] std::string_view reason() const noexcept { return reason_; }

 private:
  std::string_view reason_;
};

/// The result of `read`, whose refusal of a field becomes the problem InvalidSpec.
template <class Read>
auto as_invalid_spec(const Read& read) {
  try {
    return read();
  } catch (const davit::Error& error) {
    throw Problem(reasons::invalid_spec, error.what());
  }
}

}  // namespace kuberik
