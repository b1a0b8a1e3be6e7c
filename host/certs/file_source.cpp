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

constexpr std::size_t max_file_bytes = std::size_t{1} << 20U;

// Files are read by path each time, because the kubelet replaces a mounted Secret by moving a link.
class FileSource final : public CertificateSource {
 public:
  FileSource(const registration::Options& options, telemetry::Metrics& metrics, Offer offer)
      : options_(options), offer_(std::move(offer)), exposed_(metrics.expose(registry_)) {}

  os::Duration refresh(const registration::Published& /*published*/,
                       const os::CancelScope& /*scope*/) override {
    reads_.Increment();
    try {
      read_pair();
      // Only beside a good pair: otherwise it may be the issuer of one that is not being served.
      read_authorities();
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

  [[nodiscard]] std::optional<registration::Bundle> authorities() const override { return authorities_; }

 private:
  [[nodiscard]] std::string path(std::string_view name) const { return concat(options_.cert_dir, "/", name); }

  void read_pair() {
    net::KeyPair pair{os::read_file(path("tls.crt"), max_file_bytes),
                      os::read_file(path("tls.key"), max_file_bytes)};
    if (!served_.empty() && pair == served_) return;
    net::check_key_pair(pair.certificate, pair.key);
    offer_(pair);
    served_ = std::move(pair);
  }

  void read_authorities() {
    const std::string file = path("ca.crt");
    const bool absent = ::access(file.c_str(), F_OK) != 0 && errno == ENOENT;
    const std::string text = absent ? "" : os::read_file(file, max_file_bytes);
    registration::Bundle bundle(text);
    if (bundle.empty() && !trim(text).empty())
      throw Error(Code::Invalid, "ca.crt is not a list of certificates in PEM form");
    authorities_ = std::move(bundle);
  }

  prometheus::Counter& counter(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry_).Add({});
  }

  const registration::Options& options_;
  const Offer offer_;
  net::KeyPair served_;
  registration::Bundle authorities_;
  std::string last_error_;
  prometheus::Registry registry_;
  prometheus::Counter& reads_ =
      counter("certwatcher_read_certificate_total", "Readings of the certificate files.");
  prometheus::Counter& errors_ =
      counter("certwatcher_read_certificate_errors_total", "Readings of the certificate files that failed.");
  os::Cleanup exposed_;
};

}  // namespace

std::unique_ptr<CertificateSource> make_file_source(const registration::Surroundings& surroundings,
                                                    telemetry::Metrics& metrics,
                                                    CertificateSource::Offer offer) {
  return std::make_unique<FileSource>(surroundings.options, metrics, std::move(offer));
}

}  // namespace davit::certs
