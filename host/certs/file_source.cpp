#include "certs/certificate_source.hpp"
#include "net/tls.hpp"
#include "os/file.hpp"
#include "telemetry/log.hpp"
#include "telemetry/metrics.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <prometheus/counter.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace davit::certs {
namespace {

// The files are opened by path each time, because the kubelet updates a mounted Secret by swapping a symbolic
// link.
class FileSource final : public CertificateSource {
 public:
  FileSource(const registration::Options& options, telemetry::Metrics& metrics, InstallCert install)
      : options_(options), install_(std::move(install)), exposed_(metrics.expose(registry_)) {}

  os::Duration refresh(const registration::PublishedBundles& /*published*/,
                       const os::CancelScope& /*scope*/) override {
    reads_.Increment();
    try {
      read_pair();
      // ca.crt is read only after a valid certificate and key. Otherwise it might be the CA of a certificate
      // that is not being served.
      read_ca_certs();
      last_error_.clear();
    } catch (const Error& error) {
      errors_.Increment();
      if (std::exchange(last_error_, error.what()) != error.what()) {
        log::warning("cannot use the certificate files; still trying",
                     {{"folder", options_.cert_dir}, {"error", error.what()}});
      }
    }
    return options_.timing.read_files;
  }

  [[nodiscard]] std::optional<registration::CABundle> ca_certs() const override { return ca_certs_; }

 private:
  void read_pair() {
    net::KeyPair pair = net::read_key_pair(options_.cert_dir);
    if (!served_.empty() && pair == served_) return;
    net::check_key_pair(pair.certificate, pair.key);
    install_(pair);
    served_ = std::move(pair);
  }

  void read_ca_certs() {
    const std::string file = concat(options_.cert_dir, "/ca.crt");
    const bool absent = ::access(file.c_str(), F_OK) != 0 && errno == ENOENT;
    const std::string text = absent ? "" : os::read_file(file, net::max_pem_file_bytes);
    registration::CABundle bundle(text);
    if (bundle.empty() && !trim(text).empty())
      throw Error(Code::Invalid, "ca.crt is not a list of certificates in PEM form");
    ca_certs_ = std::move(bundle);
  }

  prometheus::Counter& counter(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry_).Add({});
  }

  const registration::Options& options_;
  const InstallCert install_;
  net::KeyPair served_;
  registration::CABundle ca_certs_;
  std::string last_error_;
  prometheus::Registry registry_;
  prometheus::Counter& reads_ =
      counter("certwatcher_read_certificate_total", "Reads of the certificate files.");
  prometheus::Counter& errors_ =
      counter("certwatcher_read_certificate_errors_total", "Failed reads of the certificate files.");
  os::Cleanup exposed_;
};

}  // namespace

std::unique_ptr<CertificateSource> make_file_source(const registration::RotatorDeps& deps,
                                                    telemetry::Metrics& metrics,
                                                    CertificateSource::InstallCert install) {
  return std::make_unique<FileSource>(deps.options, metrics, std::move(install));
}

}  // namespace davit::certs
