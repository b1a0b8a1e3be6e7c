#include "certs/cert_set.hpp"

#include <davit/base64.hpp>
#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>

#include <random>

namespace davit::certs {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;
using testing::ElementsAre;

net::CertificateInfo info_of(const net::KeyPair& pair) {
  return net::inspect_certificates(pair.certificate).front();
}

Json as_secret(const CertSet& cert_set) {
  Json secret;
  write_cert_set(cert_set, secret);
  return secret;
}

class CertSetRotation : public testing::Test {
 protected:
  // Rotates once, through the Secret's format as another replica would read it. Returns whether anything
  // changed.
  bool step() {
    const CertSet before = certs;
    certs = advance(read_cert_set(as_secret(certs)), known, {});
    return certs != before;
  }
  void publish() { known.published = {.bundles = {certs.ca_certs}}; }
  [[nodiscard]] bool serving_cert_is_from(const net::KeyPair& issuer) const {
    return net::is_signed_by(certs.serving.certificate, issuer.certificate);
  }

  const Time start = parse_time("2045-01-01T00:00:00Z");
  RotationInput known{.now = start, .host = "h", .server_name = "svc.ns.svc"};
  CertSet certs = advance(read_cert_set({}), known, {});
};

TEST_F(CertSetRotation, StartsWithATenYearCaAndAOneYearServingCertificate) {
  EXPECT_EQ(certs.phase, Phase::Steady);
  EXPECT_EQ(certs.ca_certs.pem(), certs.issuer.certificate);
  EXPECT_TRUE(info_of(certs.issuer).is_ca);
  EXPECT_EQ(info_of(certs.issuer).validity.until, start + days(3650));
  EXPECT_FALSE(info_of(certs.serving).is_ca);
  EXPECT_EQ(info_of(certs.serving).validity.from, start - 1h);
  EXPECT_EQ(info_of(certs.serving).validity.until, start + days(365));
  EXPECT_THAT(info_of(certs.serving).names, ElementsAre("svc.ns.svc"));
  EXPECT_TRUE(serving_cert_is_from(certs.issuer));
  EXPECT_FALSE(step());
}

TEST_F(CertSetRotation, RenewsTheServingCertificateNinetyDaysAhead) {
  const CertSet first = certs;
  known.now += days(275);
  EXPECT_FALSE(step());
  known.now += 1s;
  EXPECT_TRUE(step());
  EXPECT_NE(certs.serving.key, first.serving.key);
  EXPECT_EQ(certs.issuer, first.issuer);
}

TEST_F(CertSetRotation, ReplicasWithDifferentNamesComeToAgree) {
  const std::vector<std::string> names{"10.0.0.1", "FD00:0::1", "a,IP:1.1.1.1", "svc.ns.svc"};
  for (const std::string& name : names) {
    known.server_name = name;
    step();
  }
  for (const std::string& name : names) {
    known.server_name = name;
    EXPECT_FALSE(step()) << name;
  }
  EXPECT_THAT(info_of(certs.serving).names, ElementsAre("10.0.0.1", "a,IP:1.1.1.1", "fd00::1", "svc.ns.svc"));
}

TEST_F(CertSetRotation, ACaIsPublishedThenUsedAndTheOldOneOutlastsItsServingCertificate) {
  const net::KeyPair old = certs.issuer;
  publish();
  known.now += days(3285);
  step();
  EXPECT_EQ(certs.phase, Phase::Steady);
  const Time old_leaf_expires = info_of(certs.serving).validity.until;

  known.now += 1s;
  step();
  EXPECT_EQ(certs.phase, Phase::Publishing);
  EXPECT_EQ(certs.ca_certs.size(), 2);
  known.now += days(1);
  known.published.bundles.push_back(certs.ca_certs);
  EXPECT_FALSE(step()) << "one bundle still lacks it";
  known.published = {.complete = false};
  EXPECT_FALSE(step()) << "the bundles have not been seen";

  publish();
  step();
  EXPECT_EQ(certs.phase, Phase::Settling);
  known.now += 59s;
  EXPECT_FALSE(step());
  known.now += 1s;
  known.published.bundles.emplace_back();
  EXPECT_FALSE(step()) << "a bundle was wiped";
  EXPECT_TRUE(serving_cert_is_from(old));

  publish();
  step();
  EXPECT_EQ(certs.phase, Phase::Retiring);
  EXPECT_FALSE(serving_cert_is_from(old));
  known.now = old_leaf_expires - 1s;
  step();
  EXPECT_TRUE(certs.ca_certs.includes(registration::CABundle(old.certificate)));
  known.now += 1s;
  step();
  EXPECT_EQ(certs.phase, Phase::Steady);
  EXPECT_EQ(certs.ca_certs, registration::CABundle(certs.issuer.certificate));
}

TEST_F(CertSetRotation, ARotationThatIsBlockedNeitherChurnsNorOutlivesTheCa) {
  publish();
  known.now += days(3640);
  step();
  EXPECT_EQ(info_of(certs.serving).validity.until, info_of(certs.issuer).validity.until);
  EXPECT_FALSE(step());
  known.now += days(11);
  step();
  EXPECT_TRUE(certs.can_serve(known.server_name, known.now));
  EXPECT_TRUE(serving_cert_is_from(certs.issuer));
}

TEST_F(CertSetRotation, AReplacementTrustsWhatIsPublishedOrServedForADay) {
  publish();
  const registration::CABundle published = certs.ca_certs;
  certs = advance(read_cert_set({}), known, {});
  EXPECT_TRUE(certs.is_recovering());
  EXPECT_TRUE(certs.ca_certs.includes(published));
  publish();
  step();
  known.current_ca = registration::CABundle(net::issue_ca("other", {start, start + days(9)}).certificate);
  step();
  EXPECT_EQ(certs.phase, Phase::Publishing);
  EXPECT_EQ(certs.ca_certs.size(), 3);

  publish();
  step();
  known.now += 1min;
  step();
  EXPECT_EQ(certs.phase, Phase::Retiring);
  known.now += 24h - 1s;
  EXPECT_FALSE(step());
  known.now += 1s;
  step();
  EXPECT_EQ(certs.ca_certs, registration::CABundle(certs.issuer.certificate));
}

TEST_F(CertSetRotation, TheStoredFormIsFormatOne) {
  certs.next_ca = net::issue_ca("next", {start, start + days(9)});
  certs.phase = Phase::Settling;
  certs.phase_ends = start;
  const auto encoded = encode_base64;
  const Json secret{{"metadata", test::yaml(R"(annotations: {davit/format: "1", davit/phase: Settling,
                                                              davit/phase-ends: "2045-01-01T00:00:00.000000Z"})")},
                    {"data",
                     {{"tls.crt", encoded(certs.serving.certificate)},
                      {"tls.key", encoded(certs.serving.key)},
                      {"issuer.crt", encoded(certs.issuer.certificate)},
                      {"issuer.key", encoded(certs.issuer.key)},
                      {"successor.crt", encoded(certs.next_ca.certificate)},
                      {"successor.key", encoded(certs.next_ca.key)},
                      {"ca.crt", encoded(certs.issuer.certificate)}}}};
  EXPECT_EQ(as_secret(certs), secret);
  EXPECT_TRUE(read_cert_set(secret) == certs);

  const auto is_later = [](std::string_view format) {
    return has_later_format({{"metadata", {{"annotations", {{"davit/format", format}}}}}});
  };
  for (const char* format : {"2", "10", "99999999999999999999999"}) EXPECT_TRUE(is_later(format)) << format;
  for (const char* format : {"1", "", "junk", "-3"}) EXPECT_FALSE(is_later(format)) << format;
}

TEST_F(CertSetRotation, AnyDamageIsRepairedInOneStep) {
  std::mt19937 random(1);
  const Json whole = as_secret(certs);
  for (int i = 0; i < 150; ++i) {
    const auto& [key, value] = whole["data"].members()[random() % whole["data"].size()];
    std::string text = decode_base64(value.as_string());
    const std::size_t at = random() % text.size();
    if (i % 3 == 0) text.resize(at);
    if (i % 3 == 1) text[at] = static_cast<char>(random());
    if (i % 3 == 2) text[at] = static_cast<char>('A' + random() % 26);
    SCOPED_TRACE(testing::Message() << key << " at " << at << " in round " << i);

    certs =
        advance(read_cert_set(apply_merge_patch(whole, {{"data", {{key, encode_base64(text)}}}})), known, {});
    ASSERT_TRUE(certs.can_serve(known.server_name, known.now));
    ASSERT_TRUE(serving_cert_is_from(certs.issuer));
    ASSERT_TRUE(certs.ca_certs.includes(registration::CABundle(certs.issuer.certificate)));
    ASSERT_TRUE(read_cert_set(as_secret(certs)) == certs);
  }
}

}  // namespace
}  // namespace davit::certs
