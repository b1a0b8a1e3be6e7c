#include "support/scripted_server.hpp"

#include "support/tcp_connection.hpp"

#include <davit/text.hpp>

#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace davit::test {
namespace {

constexpr std::chrono::seconds longest_wait(20);

std::string decode(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%') {
      plain += static_cast<char>(std::stoi(std::string(text.substr(i + 1, 2)), nullptr, 16));
      i += 2;
    } else {
      plain += text[i] == '+' ? ' ' : text[i];
    }
  }
  return plain;
}

std::pair<std::string_view, std::string_view> cut_at(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, {}};
  return {text.substr(0, at), text.substr(at + 1)};
}

std::string common_name(X509* certificate) {
  std::array<char, 256> name{};
  X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName, name.data(), name.size());
  return name.data();
}

void describe_tls(SSL* tls, Received& request) {
  if (const char* name = SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name)) request.server_name = name;
  X509* leaf = SSL_get0_peer_certificate(tls);
  if (leaf == nullptr) return;
  request.peer_certificates.push_back(common_name(leaf));
  const auto* rest = SSL_get_peer_cert_chain(tls);
  for (int i = 0; i < sk_X509_num(rest); ++i) {
    request.peer_certificates.push_back(common_name(sk_X509_value(rest, i)));
  }
}

std::optional<Received> read_request(TcpConnection& wire) {
  const auto head = wire.read_until("\r\n\r\n");
  if (!head) return std::nullopt;
  const auto [first_line, header_lines] = cut_at(*head, '\n');
  const auto [method, rest] = cut_at(first_line, ' ');
  const std::string_view target = cut_at(rest, ' ').first;
  const auto [path, query] = cut_at(target, '?');

  Received request{.method = std::string(method), .target = std::string(target), .path = std::string(path)};
  for (const std::string_view parameter : split(query, '&')) {
    const auto [name, value] = cut_at(parameter, '=');
    request.query[decode(name)] = decode(value);
  }
  for (const std::string_view line : split(header_lines, '\n')) {
    const auto [name, value] = cut_at(line, ':');
    request.headers.emplace_back(lower_case(name), trim(value));
  }
  const std::size_t length = std::stoul("0" + request.header("content-length"));
  request.body = wire.read(length);
  if (request.body.size() < length) return std::nullopt;
  if (wire.tls() != nullptr) describe_tls(wire.tls(), request);
  return request;
}

std::string response_head(int status, const Headers& headers, std::string_view framing) {
  std::string head = concat("HTTP/1.1 ", status, " Scripted\r\n", framing, "\r\n");
  for (const auto& [name, value] : headers) head += concat(name, ": ", value, "\r\n");
  if (lower_case(head).find("\ncontent-type:") == std::string::npos) {
    head += "Content-Type: application/json\r\n";
  }
  return head + "\r\n";
}

int choose_http2(SSL* /*tls*/, const unsigned char** chosen, unsigned char* chosen_size,
                 const unsigned char* offered, unsigned offered_size, void* /*context*/) {
  const std::size_t at = std::string_view(reinterpret_cast<const char*>(offered), offered_size).find("\2h2");
  if (at == std::string_view::npos) return SSL_TLSEXT_ERR_NOACK;
  *chosen = offered + at + 1;
  *chosen_size = 2;
  return SSL_TLSEXT_ERR_OK;
}

std::shared_ptr<SSL_CTX> make_context(const ServerIdentity& identity, bool http2) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  const std::unique_ptr<BIO, decltype(&BIO_free)> chain(BIO_new_mem_buf(identity.certificates.c_str(), -1),
                                                        BIO_free);
  const std::unique_ptr<BIO, decltype(&BIO_free)> key_text(BIO_new_mem_buf(identity.key.c_str(), -1),
                                                           BIO_free);
  X509* leaf = PEM_read_bio_X509(chain.get(), nullptr, nullptr, nullptr);
  EVP_PKEY* key = PEM_read_bio_PrivateKey(key_text.get(), nullptr, nullptr, nullptr);
  const bool usable = leaf != nullptr && key != nullptr &&
                      SSL_CTX_use_cert_and_key(context.get(), leaf, key, nullptr, 1) == 1;
  X509_free(leaf);
  EVP_PKEY_free(key);
  if (!usable) throw std::invalid_argument("the scripted server's certificate and key cannot be used");
  while (X509* issuer = PEM_read_bio_X509(chain.get(), nullptr, nullptr, nullptr)) {
    SSL_CTX_add0_chain_cert(context.get(), issuer);
  }
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, [](int, X509_STORE_CTX*) { return 1; });
  if (http2) SSL_CTX_set_alpn_select_cb(context.get(), choose_http2, nullptr);
  return context;
}

}  // namespace

std::vector<std::string> Received::header_values(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : headers) {
    if (key == name) values.push_back(value);
  }
  return values;
}

std::string Received::header(std::string_view name) const {
  const auto values = header_values(name);
  return values.empty() ? "" : values.front();
}

std::string Received::parameter(const std::string& name) const {
  return query.contains(name) ? query.at(name) : "";
}

bool Exchange::reply(int status, std::string_view body, const Headers& headers) {
  return send_raw(concat(response_head(status, headers, concat("Content-Length: ", body.size())), body));
}

bool Exchange::start_chunked(int status, const Headers& headers) {
  chunked_ = true;
  return send_raw(response_head(status, headers, "Transfer-Encoding: chunked"));
}

bool Exchange::send_chunk(std::string_view bytes) {
  if (bytes.empty()) return true;  // An empty chunk would end the body.
  std::array<char, 20> size{};
  std::to_chars(size.begin(), size.end(), bytes.size(), 16);
  return send_raw(concat(size.data(), "\r\n", bytes, "\r\n"));
}

bool Exchange::send_raw(std::string_view bytes) {
  sent_ = true;
  return wire_.write(bytes);
}

std::string Exchange::read_raw(std::size_t count) {
  return wire_.read(count);
}

void Exchange::cut() {
  wire_.shut();
}

void Exchange::hang() {
  while (!closed(std::chrono::hours(1))) {
  }
}

bool Exchange::closed(std::chrono::milliseconds timeout) {
  return wire_.closed(timeout);
}

void Exchange::relay(std::uint16_t port) {
  TcpConnection upstream = TcpConnection::connect(port);
  wire_.relay(upstream);
  cut();
}

bool Exchange::finish() {
  return chunked_ ? send_raw("0\r\n\r\n") : sent_;
}

class ScriptedServer::Impl {
 public:
  Impl(Script script, ScriptedServerOptions options)
      : script_(std::move(script)),
        options_(std::move(options)),
        listener_(bind_loopback(options_.ipv6, options_.port, options_.host)) {
    if (options_.tls) context_ = make_context(*options_.tls, options_.http2);
    ::listen(listener_.fd, SOMAXCONN);
    acceptor_ = std::thread([this] { accept_all(); });
  }

  ~Impl() {
    ::shutdown(listener_.fd, SHUT_RDWR);
    acceptor_.join();
    close_connections();
    for (std::thread& thread : threads_) thread.join();
    ::close(listener_.fd);
  }

  void close_connections() {
    const std::scoped_lock lock(mutex_);
    for (const auto& wire : open_) wire->shut();
  }

 private:
  friend ScriptedServer;

  void accept_all() {
    // OpenSSL's writes raise SIGPIPE. It is blocked for these threads alone, which inherit the mask, so
    // that the code under test is not shielded from it too.
    sigset_t blocked{};
    sigaddset(&blocked, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    for (int fd = 0; (fd = ::accept4(listener_.fd, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      const std::scoped_lock lock(mutex_);
      TcpConnection& wire = *open_.emplace_back(std::make_unique<TcpConnection>(fd));
      changed_.notify_all();
      threads_.emplace_back([this, &wire, context = context_, number = threads_.size()] {
        if (context == nullptr || wire.accept_tls(context.get())) serve(wire, number);
        const std::scoped_lock closing(mutex_);
        std::erase_if(open_, [&](const auto& other) { return other.get() == &wire; });
        changed_.notify_all();
      });
    }
  }

  void serve(TcpConnection& wire, std::size_t connection) {
    if (options_.on_connect) {
      Exchange opening(wire, {.connection = connection});
      options_.on_connect(opening);
    }
    while (auto request = read_request(wire)) {
      {
        const std::scoped_lock lock(mutex_);
        request->connection = connection;
        request->number = requests_.size();
        requests_.push_back(*request);
        changed_.notify_all();
      }
      Exchange exchange(wire, std::move(*request));
      script_(exchange);
      if (!exchange.finish()) return;
    }
  }

  const Script script_;
  const ScriptedServerOptions options_;
  const BoundSocket listener_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<SSL_CTX> context_;
  std::vector<Received> requests_;
  std::vector<std::unique_ptr<TcpConnection>> open_;
  std::vector<std::thread> threads_;
  std::thread acceptor_;
};

ScriptedServer::ScriptedServer(Script script, ScriptedServerOptions options)
    : impl_(std::make_unique<Impl>(std::move(script), std::move(options))) {}

ScriptedServer::~ScriptedServer() = default;

std::uint16_t ScriptedServer::port() const {
  return impl_->listener_.port;
}

std::string ScriptedServer::url() const {
  const ScriptedServerOptions& options = impl_->options_;
  return concat(options.tls ? "https://" : "http://", options.ipv6 ? "[::1]:" : "127.0.0.1:", port());
}

std::vector<Received> ScriptedServer::requests() const {
  const std::scoped_lock lock(impl_->mutex_);
  return impl_->requests_;
}

bool ScriptedServer::wait_for_requests(std::size_t count) const {
  std::unique_lock lock(impl_->mutex_);
  return impl_->changed_.wait_for(lock, longest_wait, [&] { return impl_->requests_.size() >= count; });
}

bool ScriptedServer::wait_for_open_connections(std::size_t count) const {
  std::unique_lock lock(impl_->mutex_);
  return impl_->changed_.wait_for(lock, longest_wait, [&] { return impl_->open_.size() == count; });
}

void ScriptedServer::close_connections() {
  impl_->close_connections();
}

void ScriptedServer::set_identity(const ServerIdentity& identity) {
  const std::scoped_lock lock(impl_->mutex_);
  impl_->context_ = make_context(identity, impl_->options_.http2);
}

}  // namespace davit::test
