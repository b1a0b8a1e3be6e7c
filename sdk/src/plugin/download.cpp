#include <davit/download.hpp>

#include "boundary.hpp"

#include <davit/text.hpp>

namespace davit {
namespace {

using detail::from_abi;
using detail::tables;
using detail::to_abi;

}  // namespace

Download::Download(Context& ctx, const DownloadRequest& request) : call_(ctx.raw()) {
  const auto query = detail::pairs_to_abi(request.query);
  const auto headers = detail::pairs_to_abi(request.headers);
  const davit_download_request raw{.struct_size = sizeof raw,
                                   .max_redirects = request.max_redirects,
                                   .url = to_abi(request.url),
                                   .query = query.data(),
                                   .query_count = query.size(),
                                   .headers = headers.data(),
                                   .header_count = headers.size(),
                                   .authorities = to_abi(request.authorities),
                                   .with_system_roots = request.with_system_roots,
                                   .timeout_ms = request.timeout.count()};
  davit_download* opened = nullptr;
  detail::check(call_, tables().download[&davit_download_ext::open](call_, &raw, &opened, &head_));
  raw_.reset(opened);
}

std::vector<std::string_view> Download::headers(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const davit_pair& header : std::span(head_.headers, head_.header_count)) {
    if (from_abi(header.key) == name) values.push_back(from_abi(header.value));
  }
  return values;
}

std::string_view Download::read() {
  davit_str bytes{};
  detail::check(call_, tables().download->read(call_, raw_.get(), &bytes));
  return from_abi(bytes);
}

std::string Download::read_all(std::size_t limit) {
  std::string body;
  for (std::string_view piece = read(); !piece.empty(); piece = read()) {
    if (piece.size() > limit - body.size())
      throw Error(Code::Failed, concat("the response is longer than ", limit, " bytes"));
    body += piece;
  }
  return body;
}

void Download::Close::operator()(davit_download* download) const noexcept {
  tables().download->close(download);
}

}  // namespace davit
