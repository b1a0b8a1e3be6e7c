#include "net/x509.hpp"

#include "net/pem.hpp"
#include "net/url.hpp"
#include "os/file.hpp"

#include <davit/text.hpp>

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <ctime>

namespace davit::net {
namespace {

// RFC 5280 limits an organisation or a common name to this length.
constexpr std::size_t longest_name = 64;

Time to_time(const ASN1_TIME* time) {
  std::tm parts{};
  require(ASN1_TIME_to_tm(time, &parts) == 1, "read a certificate's dates");
  return Time(std::chrono::seconds(::timegm(&parts)));
}

void set_time(ASN1_TIME* field, Time time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time.time_since_epoch());
  require(ASN1_TIME_set(field, seconds.count()) != nullptr, "date a certificate");
}

std::set<std::string> names_of(const X509& certificate) {
  const Owned<GENERAL_NAMES> entries(
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(&certificate, NID_subject_alt_name, nullptr, nullptr)));
  std::set<std::string> names;
  for (int i = 0; i < sk_GENERAL_NAME_num(entries.get()); ++i) {
    int type = 0;
    const void* entry = GENERAL_NAME_get0_value(sk_GENERAL_NAME_value(entries.get(), i), &type);
    if (type != GEN_DNS && type != GEN_IPADD) continue;
    const auto* value = static_cast<const ASN1_STRING*>(entry);
    const unsigned char* bytes = ASN1_STRING_get0_data(value);
    const int length = ASN1_STRING_length(value);
    if (type == GEN_DNS) {
      names.emplace(bytes, bytes + length);
    } else if (length == 4 || length == 16) {
      std::array<char, INET6_ADDRSTRLEN> text{};
      names.emplace(::inet_ntop(length == 4 ? AF_INET : AF_INET6, bytes, text.data(), text.size()));
    }
  }
  return names;
}

// Adds the SANs one by one, because in OpenSSL's configuration syntax a comma inside a name would start
// another entry.
void add_names(X509& certificate, const std::set<std::string>& names) {
  const Owned<GENERAL_NAMES> entries(GENERAL_NAMES_new());
  for (const std::string& name : names) {
    GENERAL_NAME* entry =
        a2i_GENERAL_NAME(nullptr, nullptr, nullptr, parse_ip(name) ? GEN_IPADD : GEN_DNS, name.c_str(), 0);
    require(entry != nullptr && sk_GENERAL_NAME_push(entries.get(), entry) > 0,
            concat("certify ", quote(name)));
  }
  require(X509_add1_ext_i2d(&certificate, NID_subject_alt_name, entries.get(), 0, X509V3_ADD_DEFAULT) == 1,
          "name a certificate");
}

// Generates a key, and builds and signs a certificate for it.
class CertBuilder {
 public:
  CertBuilder(std::string_view organisation, const Validity& validity) {
    require(key_ && certificate_, "make a key");
    std::uint64_t serial = 0;
    require(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1 &&
                ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate_.get()), serial | 1U) == 1 &&
                X509_set_version(certificate_.get(), X509_VERSION_3) == 1 &&
                X509_set_pubkey(certificate_.get(), key_.get()) == 1,
            "make a certificate");
    set_time(X509_getm_notBefore(certificate_.get()), validity.from);
    set_time(X509_getm_notAfter(certificate_.get()), validity.until);
    add_to_subject("O", organisation);
    // Verifiers look up an issuer by its subject, so each CA in a bundle needs a unique subject.
    add_to_subject("CN", concat(serial));
  }

  X509& certificate() { return *certificate_; }
  EVP_PKEY& key() { return *key_; }

  KeyPair sign(X509& issuer, EVP_PKEY& issuer_key,
               std::initializer_list<std::pair<int, const char*>> extensions) {
    X509V3_CTX context{};
    X509V3_set_ctx(&context, &issuer, certificate_.get(), nullptr, nullptr, 0);
    for (const auto& [id, value] : extensions) {
      const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, &context, id, value));
      require(extension && X509_add_ext(certificate_.get(), extension.get(), -1) == 1,
              "extend a certificate");
    }
    require(X509_set_issuer_name(certificate_.get(), X509_get_subject_name(&issuer)) == 1 &&
                X509_sign(certificate_.get(), &issuer_key, EVP_sha256()) > 0,
            "sign a certificate");
    return {to_pem(*certificate_), to_pem(*key_)};
  }

 private:
  void add_to_subject(const char* field, std::string_view value) {
    const std::string_view allowed = truncate(value, longest_name);
    require(X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate_.get()), field, MBSTRING_UTF8,
                                       reinterpret_cast<const unsigned char*>(allowed.data()),
                                       static_cast<int>(allowed.size()), -1, 0) == 1,
            "name a certificate");
  }

  Owned<EVP_PKEY> key_{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")};
  Owned<X509> certificate_{X509_new()};
};

}  // namespace

bool CertificateInfo::lists(std::string_view name) const {
  const auto address = parse_ip(name);
  return std::ranges::any_of(names, [&](const std::string& listed) {
    return address ? parse_ip(listed) == address : listed == name;
  });
}

std::vector<CertificateInfo> inspect_certificates(std::string_view pem) {
  std::vector<CertificateInfo> infos;
  for (const Owned<X509>& each : read_certificates(pem)) {
    infos.push_back(
        {.pem = to_pem(*each),
         .validity = {to_time(X509_get0_notBefore(each.get())), to_time(X509_get0_notAfter(each.get()))},
         .names = names_of(*each),
         .is_ca = X509_check_ca(each.get()) == 1});
  }
  return infos;
}

bool is_signed_by(std::string_view certificate, std::string_view ca) {
  const auto issuers = read_certificates(ca);
  const int result =
      X509_verify(read_certificates(certificate).front().get(), X509_get0_pubkey(issuers.front().get()));
  ERR_clear_error();
  return result == 1;
}

KeyPair issue_ca(std::string_view organisation, const Validity& validity) {
  CertBuilder builder(organisation, validity);
  return builder.sign(builder.certificate(), builder.key(),
                      {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                       {NID_key_usage, "critical,keyCertSign"},
                       {NID_subject_key_identifier, "hash"}});
}

KeyPair issue_serving_cert(const KeyPair& ca, const std::set<std::string>& names, const Validity& validity) {
  if (names.empty() || names.contains("")) throw_invalid("a serving certificate needs at least one name");
  const auto issuers = read_certificates(ca.certificate);
  CertBuilder builder(*names.begin(), validity);
  add_names(builder.certificate(), names);
  return builder.sign(*issuers.front(), *read_key(ca.key, *issuers.front()),
                      {{NID_basic_constraints, "critical,CA:FALSE"},
                       {NID_key_usage, "critical,digitalSignature"},
                       {NID_ext_key_usage, "serverAuth"},
                       {NID_authority_key_identifier, "keyid,issuer"}});
}

KeyPair read_key_pair(const std::string& directory) {
  return {os::read_file(directory + "/tls.crt", max_pem_file_bytes),
          os::read_file(directory + "/tls.key", max_pem_file_bytes)};
}

}  // namespace davit::net
