#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace nodeagent {

/// Hashes bytes that come in pieces.
class Hasher {
 public:
  /// "sha256" or "sha512".
  explicit Hasher(std::string_view algorithm = "sha256");

  void add(std::string_view bytes);
  /// In lower-case hex. Nothing can be added afterwards.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);

}  // namespace nodeagent
