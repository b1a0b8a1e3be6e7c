// Reads and writes the ConversionReview protocol. Nothing here does I/O.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace davit::webhook {

/// One object of a ConversionReview that is not yet in the desired API version.
struct Conversion {
  std::string_view object;  ///< The object as JSON.
  std::string_view api_version;
  std::string_view kind;
  std::string_view desired_api_version;
};

/// Returns the converted object as JSON, or throws.
using Convert = std::function<std::string(const Conversion&)>;

/// Returns the response to a ConversionReview of v1 or v1beta1. If any object fails, the result is a
/// well-formed response that fails them all.
std::string answer_conversion(std::string_view body, const Convert& convert);

/// Returns the response that fails the ConversionReview in `body`, which may be malformed or cut short.
std::string fail_conversion(std::string_view body, std::string_view message);

}  // namespace davit::webhook
