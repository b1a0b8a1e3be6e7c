// The ConversionReview protocol. Nothing here does I/O.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace davit::webhook {

/// One object of a batch that is not yet at the version asked for.
struct Conversion {
  std::string_view object;  ///< As JSON.
  std::string_view api_version;
  std::string_view kind;
  std::string_view desired_api_version;
};

/// Returns the converted object as JSON, or throws.
using Convert = std::function<std::string(const Conversion&)>;

/// Answers a ConversionReview of v1 or v1beta1. Any failure fails the whole batch, in a well-formed answer.
std::string answer_conversion(std::string_view body, const Convert& convert);

/// The answer that fails the ConversionReview in `body`, which need not be readable.
std::string refuse_conversion(std::string_view body, std::string_view message);

}  // namespace davit::webhook
