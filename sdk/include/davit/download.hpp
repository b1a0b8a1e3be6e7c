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

  /// An http or https URL, already percent-encoded. HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply.
  std::string url;
  /// The query is not percent-encoded yet.
  Fields query;
  /// Authorization and Cookie are dropped on a redirect to another scheme, host or port.
  Fields headers;
  /// The CA certificates to trust, in PEM. If this is empty, the system's roots are trusted.
  std::string authorities;
  /// Trusts the system's roots as well as `authorities`.
  bool with_system_roots = false;
  /// With 0, a redirect is returned like any other response. A redirect from https to http is never followed.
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
  /// Returns when the response's headers have arrived, whatever its status. Throws `Error` if they do not
  /// arrive.
  Download(Context& ctx, const DownloadRequest& request);

  [[nodiscard]] int status() const noexcept { return head_.http_status; }
  /// Returns the values of the headers called `name`, which must be in lower case.
  [[nodiscard]] std::vector<std::string_view> headers(std::string_view name) const;

  /// Returns the next bytes, which are valid until the next read. The result is empty at the end of the body.
  std::string_view read();
  /// Returns the rest of the body. Throws `Error` if that is longer than `limit`.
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
