#include "nodeagent/credentials/authentication.hpp"
#include "nodeagent/credentials/renewal.hpp"
#include "support/certificates.hpp"

#include <davit/testing/checks.hpp>

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
using davit::test::Certificate;
using davit::test::fails;
using davit::test::KeyForm;
using davit::test::yaml;

constexpr davit::Time issue_time{std::chrono::days(20'000)};

CertificateInfo living(std::chrono::seconds life, const std::string& fingerprint = "0000") {
  return {.not_before = issue_time, .not_after = issue_time + life, .fingerprint = fingerprint};
}

TEST(RenewalTime, LiesFrom80To88PercentOfTheLifeAsTheFingerprintChooses) {
  const auto age = [](const char* fingerprint) {
    return std::chrono::round<std::chrono::minutes>(renewal_time(living(100h, fingerprint), {}, issue_time) -
                                                    issue_time);
  };
  EXPECT_EQ(age("0000aa"), 80h);
  EXPECT_EQ(age("8000aa"), 84h);
  EXPECT_EQ(age("ffffaa"), 88h);
}

TEST(RenewalTime, ACertificateThatWasDueWhenItWasInstalledIsKeptForAWhile) {
  const auto wait = [](std::chrono::seconds life, std::chrono::seconds age) {
    const davit::Time now = issue_time + age;
    return renewal_time(living(life), LastRenewal::parse(LastRenewal{"0000", now}.text()), now) - now;
  };
  EXPECT_EQ(wait(100h, 90h), 5h);
  EXPECT_EQ(wait(310s, 300s), 1min);
  EXPECT_EQ(wait(100h, 1000h), 50h) << "the node's clock is ahead";
  EXPECT_EQ(wait(100h, 0h), 80h);
}

TEST(RenewalTime, ARecordThatIsCorruptInTheFutureOrOfAnotherCertificateDelaysNothing) {
  const davit::Time now = issue_time + 90h;
  for (const LastRenewal& last :
       {LastRenewal::parse("{"), LastRenewal{"0000", now + 1h}, LastRenewal{"1111", now}})
    EXPECT_EQ(renewal_time(living(100h), last, now), issue_time + 80h);
}

TEST(CertificateRequests, TheSubjectHasTheFirstLineOfTheMachineName) {
  EXPECT_EQ(agent_subject(" m-1\r\nmore").common_name, "gardener.cloud:node-agent:machine:m-1");
  EXPECT_THAT([] { agent_subject("\nm-1"); }, fails(Code::Invalid, "is empty"));
}

TEST(CertificateRequests, OnlyAnApprovedAndIssuedOneHasACertificate) {
  const auto issued = [](std::string_view status) { return issued_certificate({{"status", yaml(status)}}); };
  EXPECT_EQ(issued("{}"), std::nullopt);
  EXPECT_EQ(issued("{certificate: YQ==}"), std::nullopt);
  EXPECT_EQ(issued("{conditions: [{type: Approved}]}"), std::nullopt);
  EXPECT_EQ(issued("{certificate: YQ==, conditions: [{type: Approved}]}"), "a");
  EXPECT_THAT([&] { issued("{conditions: [{type: Denied, reason: Policy}]}"); },
              fails(Code::Failed, "Policy"));
  EXPECT_THAT([&] { issued("{certificate: YQ==, conditions: [{type: Approved}, {type: Failed}]}"); },
              fails(Code::Failed, "signer failed"));
}

TEST(CertificateRequests, AnIssuedCertificateMustFitTheKeyAndTheSubject) {
  const Certificate ca = Certificate::root("ca");
  const Certificate client = ca.issue("client");
  EXPECT_NO_THROW(check_issued(client.pem + ca.pem, client.key, {"client"}));
  EXPECT_THAT([&] { check_issued(client.pem, ca.key, {"client"}); }, fails(Code::Failed, "another key"));
  EXPECT_THAT([&] { check_issued(client.pem, client.key, {"other"}); },
              fails(Code::Failed, "another subject"));
  EXPECT_THAT([&] { check_issued(client.pem, client.key, {"client", {"group"}}); },
              fails(Code::Failed, "another subject"));
  EXPECT_THAT([&] { check_issued("", client.key, {"client"}); }, fails(Code::Invalid, "no certificate"));
}

TEST(Pem, OneFileMayHoldACertificateAndItsKeyInEitherOrder) {
  const Certificate ca = Certificate::root("ca");
  for (const KeyForm form : {KeyForm::Pkcs8, KeyForm::Sec1}) {
    const Certificate client = ca.issue("client", {.key_form = form});
    for (const std::string& both : {client.pem + client.key, client.key + client.pem}) {
      EXPECT_EQ(certificates_in(both), client.pem);
      EXPECT_TRUE(is_for_key(client.pem, key_in(both)));
    }
  }
  EXPECT_THAT([&] { key_in(ca.issue("client", {.key_form = KeyForm::Encrypted}).key); },
              fails(Code::Invalid, "no unencrypted private key"));
}

TEST(Authentication, AResponseToAnAnonymousUserOrFromAProxyIsNoProof) {
  EXPECT_TRUE(is_response_to_user(200, "{}", "a"));
  EXPECT_TRUE(is_response_to_user(404, R"({"reason": "NotFound"})", "a"));
  EXPECT_TRUE(is_response_to_user(403, R"({"message": "forbidden: User \"a\" cannot get"})", "a"));
  EXPECT_FALSE(
      is_response_to_user(403, R"({"message": "\"a\": User \"system:anonymous\" cannot get"})", "a"));
  EXPECT_FALSE(is_response_to_user(401, R"({"reason": "Unauthorized"})", "a"));
  EXPECT_FALSE(is_response_to_user(404, "<html>", "a"));
}

constexpr std::string_view two_contexts = R"(
current-context: second
preferences: {colors: true}
contexts:
  - {name: first, context: {cluster: first, user: first}}
  - {name: second, context: {cluster: 2, user: second, namespace: kept}}
clusters:
  - {name: first, cluster: {server: "https://first"}}
  - name: 2
    cluster: {server: "second:6443/", certificate-authority: /etc/ca.crt, tls-server-name: api}
users:
  - {name: first, user: {token: kept}}
  - {name: second, user: {client-certificate: ../pki/client.crt, client-key-data: a2V5}}
)";

std::string path_as_content(const std::string& path) {
  return path;
}

TEST(Kubeconfig, FollowsTheCurrentContextAndResolvesPathsAgainstItsDirectory) {
  const Connection connection =
      Kubeconfig(yaml(two_contexts), "/var/a/kubeconfig").connection(path_as_content);
  EXPECT_EQ(connection.server, "https://second:6443");
  EXPECT_EQ(connection.authorities, "/etc/ca.crt");
  EXPECT_EQ(connection.certificate, "/var/pki/client.crt");
  EXPECT_EQ(connection.key, "key");
  EXPECT_THAT(connection.unsupported_fields, testing::ElementsAre("tls-server-name"));
}

TEST(Kubeconfig, EmbeddingReplacesThePathsAndKeepsEverythingElse) {
  Json expected = yaml(two_contexts);
  Json& cluster = expected.edit("clusters").edit_items().at(1).edit("cluster");
  cluster.set("insecure-skip-tls-verify", true);
  Kubeconfig kubeconfig(expected, "/kubeconfig");
  kubeconfig.embed_authorities("a");
  kubeconfig.embed_client("b", "c");

  cluster = yaml(R"({server: "second:6443/", certificate-authority-data: YQ==, tls-server-name: api})");
  expected.edit("users").edit_items().at(1).set(
      "user", yaml("{client-certificate-data: Yg==, client-key-data: Yw==}"));
  EXPECT_EQ(yaml(kubeconfig.text()), expected);
}

TEST(Kubeconfig, AnErrorNamesTheFileAndTheField) {
  const auto reading = [](std::string_view from, std::string_view to) {
    std::string text(two_contexts);
    text.replace(text.find(from), from.size(), to);
    return [text] { std::ignore = Kubeconfig(yaml(text), "/k").connection(path_as_content); };
  };
  EXPECT_THAT(reading("current-context: second", ""), fails(Code::Invalid, "/k: current-context is not set"));
  EXPECT_THAT(reading("user: second,", ""), fails(Code::Invalid, "/k: the current user is not defined"));
  EXPECT_THAT(reading("name: first, user", "name: second, user"),
              fails(Code::Invalid, "user is defined twice"));
  EXPECT_THAT(reading("a2V5", "a2V"), fails(Code::Invalid, "/k: client-key-data"));
  EXPECT_THAT(reading("second:6443", "http://second"), fails(Code::Invalid, "needs an https URL"));
}

}  // namespace
}  // namespace nodeagent
