#include "net/download.hpp"

#include "net/proxy.hpp"
#include "os/environment.hpp"
#include "os/file.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <openssl/x509.h>
#include <unistd.h>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

namespace davit::net {
namespace {

std::string system_roots() {
  std::string file = os::environment_variable(X509_get_default_cert_file_env());
  if (file.empty()) file = X509_get_default_cert_file();
  return ::access(file.c_str(), R_OK) == 0 ? os::read_file(file, std::size_t{16} << 20U) : "";
}

bool is_redirect(const Response& head) {
  const int status = head.status;
  return (status == 301 || status == 302 || status == 303 || status == 307 || status == 308) &&
         !find_header(head.headers, "Location").empty();
}

std::string resolve_reference(std::string_view base, std::string_view location) {
  const auto reference = boost::urls::parse_uri_reference(location);
  if (!reference) throw Error(Code::Failed, "a redirect has an invalid URL");
  // An absolute URL is used as it is, because resolving would normalise it and could break its signature.
  if (reference->has_scheme()) return std::string(location);
  boost::urls::url resolved;
  boost::urls::resolve(boost::urls::parse_uri(base).value(), *reference, resolved).value();
  return std::string(resolved.buffer());
}

std::unique_ptr<Stream> open_once(const Url& url, const Download& download, const os::CancelScope& scope) {
  ClientOptions options{
      .tls = {.ca_certs = download.ca_certs, .certificates = download.certificates, .key = download.key}};
  if (const std::string proxy = proxy_from_environment(url, os::environment_variable); !proxy.empty())
    options.proxy = parse_proxy_url(proxy);
  Request request{
      .method = download.method,
      .target = concat(url.path.empty() ? "/" : url.path, url.query.empty() ? "" : "?", url.query),
      .headers = download.headers,
      .body = download.body};
  append_query(request.target, download.query);
  return Client(url, std::move(options)).open(request, scope);
}

}  // namespace

std::string Download::title() const {
  const Url parsed = parse_url(url);
  return concat(method, " ", parsed.scheme, "://", parsed.host_header(), parsed.path);
}

std::unique_ptr<Stream> open(Download download, const os::CancelScope& scope) {
  if (download.with_system_roots && !download.ca_certs.empty()) download.ca_certs += "\n" + system_roots();
  Url url = parse_url(download.url);
  for (std::uint32_t followed = 0;; ++followed) {
    auto stream = open_once(url, download, scope);
    if (download.max_redirects == 0 || !is_redirect(stream->head())) return stream;
    if (followed == download.max_redirects)
      throw Error(Code::Failed, concat("there are more than ", followed, " redirects"));

    download.url = resolve_reference(download.url, find_header(stream->head().headers, "Location"));
    download.query.clear();
    const Url before = std::exchange(url, parse_url(download.url));
    if (before.scheme == "https" && url.scheme != "https")
      throw Error(Code::Failed, "a redirect leads away from https");
    if (before.scheme != url.scheme || before.authority() != url.authority()) {
      std::erase_if(download.headers, [](const auto& header) {
        return same_header(header.first, "Authorization") || same_header(header.first, "Cookie");
      });
    }
  }
}

}  // namespace davit::net
