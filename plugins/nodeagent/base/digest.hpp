#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace nodeagent {

/// Computes a hash incrementally.
class Hasher {
 public:
  /// `algorithm` is "sha256" or "sha512".
  explicit Hasher(std::string_view algorithm = "sha256");

  void add(std::string_view bytes);
  /// Returns the hash in lower-case hex. Do not call `add` afterwards.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);

}  // namespace nodeagent
