#pragma once

#include <davit/abi/download.h>
#include <davit/context.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit {

struct DownloadRequest {
  using Fields = std::vector<std::pair<std::string, std::string>>;

  /// http or https, already encoded. HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply.
  std::string url;
  /// Not yet encoded.
  Fields query;
  /// Authorization and Cookie go to no other scheme, host or port than those of `url`.
  Fields headers;
  /// The certificates to trust, in PEM. Empty: the system's roots.
  std::string authorities;
  /// Trusts the system's roots as well as `authorities`.
  bool with_system_roots = false;
  /// With 0, a redirect is an answer like any other. None is followed from https to http.
  std::uint32_t max_redirects = 0;
  /// The longest wait for the headers, and then for each piece of the body.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
};

/// An HTTP GET whose body is read piece by piece. It must not outlive the callback that made it.
///
///     Download download(ctx, {.url = "https://example.com/large"});
///     for (auto piece = download.read(); !piece.empty(); piece = download.read()) ...
class Download {
 public:
  /// Returns when the headers have come, whatever the status. Throws `Error` if they do not.
  Download(Context& ctx, const DownloadRequest& request);

  [[nodiscard]] int status() const noexcept { return head_.http_status; }
  /// The values of the headers with that name, which is in lower case.
  [[nodiscard]] std::vector<std::string_view> headers(std::string_view name) const;

  /// The next bytes, which last until the next read. None at the end.
  std::string_view read();
  /// The rest of the body. Throws `Error` if that is longer than `limit`.
  std::string read_all(std::size_t limit);

 private:
  struct Close {
    void operator()(davit_download* download) const noexcept;
  };

  davit_call* call_;
  davit_download_head head_{.struct_size = sizeof head_};
  std::unique_ptr<davit_download, Close> raw_;
};

}  // namespace davit
