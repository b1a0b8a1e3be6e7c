#include "api/credentials.hpp"

#include "api/exec_plugin.hpp"
#include "net/basic_authorization.hpp"
#include "net/message.hpp"
#include "os/file.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

namespace davit::api {
namespace {

std::string bearer(std::string_view token) {
  return token.empty() ? "" : concat("Bearer ", token);
}

template <class Check>
void checking(std::string_view what, const std::string& file, Check check) {
  try {
    check();
  } catch (const Error& error) {
    throw error.within(file.empty() ? std::string(what) : concat(what, " ", file));
  }
}

}  // namespace

std::string read_pem(const Pem& pem) {
  return pem.file.empty() ? pem.data : os::read_file(pem.file);
}

std::string read_token(const std::string& path) {
  std::string token(trim(os::read_file(path)));
  if (token.empty()) throw Error(Code::Invalid, concat("the token file ", path, " is empty"));
  checking("the token file", path, [&] { net::check_header("Authorization", token); });
  return token;
}

Credentials::Credentials(Cluster cluster, os::Duration reload_interval, TlsChanged tls_changed)
    : cluster_(std::move(cluster)),
      reload_interval_(reload_interval),
      tls_changed_(std::move(tls_changed)),
      read_at_(os::Clock::now()) {
  Credential first{.authorization = bearer(trim(cluster_.token)),
                   .tls = {.insecure = cluster_.insecure_skip_tls_verify}};
  if (first.authorization.empty() && !cluster_.username.empty()) {
    first.authorization = net::basic_authorization(cluster_.username, cluster_.password);
  }
  net::check_header("Authorization", first.authorization);
  read_ca_certs(first);
  read_key_pair(first);
  read_token_file(first);
  if (first.authorization.empty() && first.tls.certificates.empty()) plugin_ = cluster_.exec;
  current_ = std::make_shared<const Credential>(std::move(first));
}

net::TlsOptions Credentials::tls() const {
  const std::scoped_lock lock(mutex_);
  return current_->tls;
}

std::shared_ptr<const Credential> Credentials::current(const os::CancelScope& scope) {
  // The exec plugin may be slow, so it is waited for outside the lock.
  auto issued = plugin_ ? plugin_->credential(scope) : nullptr;

  const std::scoped_lock lock(mutex_);
  if (os::Clock::now() - read_at_ >= reload_interval_) reload();
  if (issued && (!current_->issued || issued->serial > current_->issued->serial)) {
    Credential next{.authorization = bearer(issued->token), .tls = current_->tls};
    next.tls.certificates = issued->certificates;
    next.tls.key = issued->key;
    next.issued = std::move(issued);
    adopt(std::move(next));
  }
  return current_;
}

std::shared_ptr<const Credential> Credentials::refresh(const Credential& rejected,
                                                       const os::CancelScope& scope) {
  if (plugin_) plugin_->reject(rejected.issued);
  {
    const std::scoped_lock lock(mutex_);
    reload();
  }
  return current(scope);
}

void Credentials::read_ca_certs(Credential& credential) const {
  const Pem& source = cluster_.certificate_authority;
  if (source.empty()) return;
  std::string ca_certs = read_pem(source);
  // An empty file must fail the check too, because with no CA the system's roots would be trusted.
  if (!ca_certs.empty() && ca_certs == credential.tls.ca_certs) return;
  checking("the certificate authority", source.file, [&] { net::check_certificates(ca_certs); });
  credential.tls.ca_certs = std::move(ca_certs);
}

void Credentials::read_key_pair(Credential& credential) const {
  if (cluster_.client_certificate.empty() && cluster_.client_key.empty()) return;
  std::string certificates = read_pem(cluster_.client_certificate);
  std::string key = read_pem(cluster_.client_key);
  if (!key.empty() && key == credential.tls.key && certificates == credential.tls.certificates) return;
  checking("the client certificate", cluster_.client_certificate.file,
           [&] { net::check_key_pair(certificates, key); });
  credential.tls.certificates = std::move(certificates);
  credential.tls.key = std::move(key);
}

void Credentials::read_token_file(Credential& credential) const {
  if (!cluster_.token_file.empty()) credential.authorization = bearer(read_token(cluster_.token_file));
}

void Credentials::reload() {
  read_at_ = os::Clock::now();
  for (const auto read :
       {&Credentials::read_ca_certs, &Credentials::read_key_pair, &Credentials::read_token_file}) {
    try {
      Credential next = *current_;
      (this->*read)(next);
      adopt(std::move(next));
    } catch (const Error& error) {
      log::warning("cannot reload the credentials, so the earlier ones stay in use",
                   {{"error", error.what()}});
    }
  }
}

void Credentials::adopt(Credential next) {
  if (next.tls != current_->tls) tls_changed_(next.tls);
  current_ = std::make_shared<const Credential>(std::move(next));
}

}  // namespace davit::api
