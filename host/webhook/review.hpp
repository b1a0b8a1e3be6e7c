// Reads and writes the AdmissionReview protocol. Nothing here does I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace davit::webhook {

/// An AdmissionRequest. The string views point into the body that it was read from.
struct Review {
  /// Throws `Code::Invalid` if `body` is not a valid AdmissionReview.
  static Review read(std::string_view body);

  std::string uid;
  std::string operation;
  std::string ns;
  std::string name;
  std::string subresource;
  bool dry_run = false;
  // These are JSON. `object` and `old_object` are empty where the request has null.
  std::string_view request;
  std::string_view object;
  std::string_view old_object;
};

struct Verdict {
  bool allowed = true;
  /// The HTTP code and the message of a denial.
  int code = 0;
  std::string message;
  /// A JSON Patch, which is empty if nothing is changed.
  std::string patch;
  std::vector<std::string> warnings;
};

/// Returns the AdmissionReview that responds to the request with that UID.
std::string write_review(std::string_view uid, const Verdict& verdict);

/// Extracts the UID from an AdmissionReview or ConversionReview that cannot be parsed, if it is where an API
/// server puts it. Without the UID, the API server would discard the response and its error message.
std::string guess_uid(std::string_view body);

}  // namespace davit::webhook
