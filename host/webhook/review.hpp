// The AdmissionReview protocol. Nothing here does I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace davit::webhook {

/// An AdmissionRequest. The views point into the body that it was read from.
struct Review {
  /// Throws `Code::Invalid`.
  static Review read(std::string_view body);

  std::string uid;
  std::string operation;
  std::string ns;
  std::string name;
  std::string subresource;
  bool dry_run = false;
  // As JSON. The objects are empty where the request has null.
  std::string_view request;
  std::string_view object;
  std::string_view old_object;
};

struct Verdict {
  bool allowed = true;
  /// Of a denial.
  int code = 0;
  std::string message;
  /// A JSON Patch, or nothing.
  std::string patch;
  std::vector<std::string> warnings;
};

/// The AdmissionReview that answers the request with that UID.
std::string write_review(std::string_view uid, const Verdict& verdict);

/// The UID of a review or a conversion that cannot be read whole, if it stands where an API server puts
/// it. Without it the server would discard the answer, and with that the reason.
std::string guess_uid(std::string_view body);

}  // namespace davit::webhook
