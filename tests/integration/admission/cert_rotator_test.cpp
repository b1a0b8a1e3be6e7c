#include "registration/ca_bundle.hpp"
#include "replica.hpp"
#include "support/certificates.hpp"

#include <davit/base64.hpp>
#include <davit/text.hpp>

#include <algorithm>

namespace davit::certs {
namespace {

using namespace std::chrono_literals;
using test::consistently;
using test::eventually;
using test::includes;
using test::yaml;
using testing::HasSubstr;
using testing::Not;

class SelfIssued : public RotatorTest {
 protected:
  void start_replicas(int count) {
    for (int i = 0; i < count; ++i) replicas.push_back(start());
    test::must(eventually([&] { return all_trusted(); }));
  }

  // Checks each replica against the bundles as they were just before the connection, which is the most that
  // an API server can know.
  bool all_trusted() {
    std::vector<std::string> paths{configuration(true), configuration(false)};
    if (!webhook_set.converted_crds.empty()) paths.push_back(crd());
    return std::ranges::all_of(paths, [&](const std::string& path) {
      return std::ranges::all_of(
          replicas, [&](const auto& replica) { return replica->is_trusted_by(bundle_at(path), name); });
    });
  }

  bool all_serve_the_stored_leaf() {
    const std::string serving = stored("tls.crt");
    return std::ranges::all_of(replicas,
                               [&](const auto& replica) { return replica->certificate() == serving; });
  }

  testing::AssertionResult trusted_until(const std::function<bool()>& done) {
    const os::CancelScope timeout = os::CancelScope().within(test::default_patience);
    for (bool finished = false; !finished;) {
      if (timeout.ended()) return testing::AssertionFailure() << "stuck in the phase " << phase();
      finished = done();
      if (!all_trusted())
        return testing::AssertionFailure() << "a replica was not trusted in the phase " << phase();
    }
    return testing::AssertionSuccess();
  }

  void hurry() {
    options.timing.check_secret = 100ms;
    options.timing.unknown_ca_grace = 300ms;
    options.lifetimes = {.ca = 35min, .serving = 20min, .renew_ahead = 1min, .settle = 5min, .overlap = 2min};
  }

  std::vector<std::unique_ptr<Replica>> replicas;
};

TEST_F(SelfIssued, ThreeReplicasShareOneSecretAndThenWriteNothing) {
  const CapturedLog log;
  start_replicas(3);
  EXPECT_THAT(
      plane.get(secret()),
      includes(yaml(concat("{type: kubernetes.io/tls, metadata: {labels: {davit/host: ", host, "}}}"))));
  EXPECT_TRUE(all_serve_the_stored_leaf());
  EXPECT_EQ(bundle_at(configuration(true)), stored("issuer.crt"));
  EXPECT_FALSE(replicas[0]->is_trusted_by(stored("ca.crt"), "other.svc"));
  EXPECT_TRUE(fall_quiet({replicas[0].get(), replicas[1].get(), replicas[2].get()}));

  const auto restarted = start_ready();
  EXPECT_TRUE(consistently([&] { return restarted->writes(); }, 0, a_while));
  EXPECT_THAT(log.text(), HasSubstr("serving a webhook certificate"));
  EXPECT_THAT(log.text(), Not(HasSubstr("PRIVATE KEY")));
  EXPECT_THAT(log.text(), Not(HasSubstr(encode_base64("-----BEGIN PRIVATE"))));
}

TEST_F(SelfIssued, EveryReplicaIsTrustedThroughoutARotationThatOutlivesThemAll) {
  hurry();
  options.lifetimes.settle = 2min;
  create_crd();
  webhook_set.converted_crds = {crd_name};
  start_replicas(3);
  const std::string old_ca = stored("issuer.crt");
  const std::string old_leaf = stored("tls.crt");

  skew = 16min;
  ASSERT_TRUE(trusted_until([&] { return phase() == "Settling"; }));
  for (auto& replica : replicas) {
    replica = start_ready();
    EXPECT_EQ(replica->certificate(), old_leaf);
  }
  skew = 18min;
  ASSERT_TRUE(trusted_until([&] { return phase() == "Retiring" && all_serve_the_stored_leaf(); }));
  EXPECT_FALSE(replicas[0]->is_trusted_by(old_ca, name));
  EXPECT_TRUE(consistently([&] { return bundle_at(crd()); }, HasSubstr(old_ca), a_while));

  skew = 21min;
  const std::string new_ca = stored("issuer.crt");
  ASSERT_TRUE(trusted_until([&] {
    return bundle_at(crd()) == new_ca && bundle_at(configuration(true)) == new_ca &&
           bundle_at(configuration(false)) == new_ca;
  }));
  EXPECT_EQ(phase(), "Steady");
}

TEST_F(SelfIssued, ReplicasStayTrustedWhileADeletedSecretIsReplaced) {
  hurry();
  start_replicas(3);
  const std::string old_leaf = stored("tls.crt");
  plane.remove(secret());
  ASSERT_TRUE(trusted_until([&] { return phase() == "Settling"; }));
  EXPECT_NE(stored("tls.crt"), old_leaf);
  for (const auto& replica : replicas) EXPECT_EQ(replica->certificate(), old_leaf);
  replicas.push_back(start_ready());

  skew = 5min;
  ASSERT_TRUE(trusted_until([&] { return phase() == "Retiring" && all_serve_the_stored_leaf(); }));
  skew = 7min;
  ASSERT_TRUE(trusted_until([&] { return bundle_at(configuration(false)) == stored("issuer.crt"); }));
}

TEST_F(SelfIssued, AnEmptiedSecretIsReplacedWithoutWaitingForTheNextCheck) {
  options.lifetimes.settle = 1s;
  start_replicas(2);
  const std::string old_ca = stored("issuer.crt");
  plane.patch(secret(), yaml(R"(data: {tls.crt: "", tls.key: anVuaw==, ca.crt: null, issuer.key: null})"));
  ASSERT_TRUE(trusted_until([&] { return phase() == "Retiring" && all_serve_the_stored_leaf(); }));
  EXPECT_NE(stored("issuer.crt"), old_ca);
}

TEST_F(SelfIssued, ASecretWithoutTheLabelIsNotTouchedAndNothingIsRegistered) {
  const Json foreign = plane.create(concat("/api/v1/namespaces/", host, "/secrets"),
                                    {{"metadata", {{"name", host + "-webhook-tls"}}}});
  const CapturedLog log;
  const auto replica = start();
  ASSERT_TRUE(eventually([&] { return log.text(); }, HasSubstr("lacks the label davit/host=" + host)));
  EXPECT_TRUE(consistently([&] { return replica->writes(); }, 0, a_while));
  EXPECT_FALSE(replica->ready());
  EXPECT_EQ(plane.get(secret()), foreign);

  plane.remove(secret());
  EXPECT_TRUE(eventually([&] { return replica->is_trusted_by(bundle_at(configuration(true)), name); }));
}

TEST_F(SelfIssued, ALaterFormatIsServedButNeverWritten) {
  start_ready();
  const Json later = plane.patch(
      secret(), yaml(R"({metadata: {annotations: {davit/format: "2"}}, data: {issuer.key: null}})"));
  start_replicas(1);
  EXPECT_TRUE(all_serve_the_stored_leaf());

  const CapturedLog log;
  webhook_set.service_name = "uncovered";
  const auto uncovered = start();
  ASSERT_TRUE(eventually([&] { return log.text(); }, HasSubstr("written by a later release")));
  EXPECT_FALSE(uncovered->ready());
  EXPECT_EQ(plane.get(secret()), later);
}

TEST_F(SelfIssued, ReplicasWithDifferentNamesShareAServingCertificate) {
  start_replicas(1);
  webhook_set.url = "https://127.0.0.1:9443";
  replicas.push_back(start_ready());
  ASSERT_TRUE(eventually([&] { return all_serve_the_stored_leaf(); }));
  EXPECT_TRUE(replicas[0]->is_trusted_by(stored("ca.crt"), "127.0.0.1"));
  EXPECT_TRUE(replicas[1]->is_trusted_by(stored("ca.crt"), name));
  EXPECT_TRUE(fall_quiet({replicas[0].get(), replicas[1].get()}));
}

TEST_F(SelfIssued, OurOwnWebhookOnSecretsDoesNotBlockRecreatingALostSecret) {
  const auto silence = [](const net::ServerRequest&) { return net::ServerResponse(); };
  const std::uint16_t port = net::Server({.host = "127.0.0.1"}, net::Server::Handler(silence)).port();
  webhook_set.url = concat("https://127.0.0.1:", port);
  webhook_set.namespaces = {host};
  webhook_set.webhooks = {{"secrets.example.com", "/secrets", false, yaml(R"(
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}])")}};
  const auto can_create = [&] {
    try {
      plane.create(concat("/api/v1/namespaces/", host, "/secrets?dryRun=All"),
                   yaml("metadata: {name: probe}"));
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  {
    const Replica first(cluster, webhook_set, options, port);
    ASSERT_TRUE(eventually([&] { return bundle_at(configuration(false)); }, Not("")));
  }
  ASSERT_TRUE(eventually(can_create, false));
  plane.remove(secret());

  Replica second(cluster, webhook_set, options, port);
  ASSERT_TRUE(eventually([&] { return stored("tls.crt"); }, Not("")));
  EXPECT_EQ(second.certificate(), stored("tls.crt"));
  EXPECT_TRUE(can_create());
}

TEST_F(SelfIssued, WithoutRegisteringOnlyTheSecretIsWritten) {
  options.registers = false;
  const auto replica = start_ready();
  EXPECT_TRUE(replica->is_trusted_by(stored("ca.crt"), name));
  EXPECT_TRUE(consistently([&] { return replica->writes(); }, 1, a_while));
}

class FromFiles : public RotatorTest {
 protected:
  FromFiles() { options.cert_dir = directory.path(); }

  [[nodiscard]] test::Certificate serving_cert_from(const test::Certificate& issuer,
                                                    bool expired = false) const {
    return issuer.issue("leaf", {.names = "DNS:" + name, .expired = expired});
  }
  static void install(const test::Scratch& into, const test::Certificate& serving) {
    into.write("tls.crt", serving.pem);
    into.write("tls.key", serving.key);
  }

  test::Scratch directory;
  const test::Certificate first = test::Certificate::root("first");
  const test::Certificate second = test::Certificate::root("second");
};

TEST_F(FromFiles, TheOldPairIsServedUntilTheNewKeyArrives) {
  install(directory, serving_cert_from(first));
  const auto replica = start_ready();
  const auto metrics = [&] { return replica->metrics(); };
  EXPECT_THAT(metrics(), HasSubstr("\ncertwatcher_read_certificate_errors_total 0\n"));
  EXPECT_THAT(metrics(), testing::ContainsRegex("\ncertwatcher_read_certificate_total [1-9]"));

  const test::Certificate next = serving_cert_from(second);
  directory.write("tls.crt", next.pem);
  ASSERT_TRUE(
      eventually(metrics, testing::ContainsRegex("\ncertwatcher_read_certificate_errors_total [1-9]")));
  EXPECT_TRUE(replica->is_trusted_by(first.pem, name));
  EXPECT_TRUE(replica->ready());

  directory.write("tls.key", next.key);
  EXPECT_TRUE(eventually([&] { return replica->is_trusted_by(second.pem, name); }));
  EXPECT_TRUE(plane.get(secret()).is_null());
}

TEST_F(FromFiles, NothingIsRegisteredUntilThereIsAValidPair) {
  directory.write("ca.crt", first.pem);
  const auto replica = start();
  const auto idle = [&] { return !replica->ready() && replica->writes() == 0; };
  EXPECT_TRUE(consistently(idle, true, a_while));
  install(directory, serving_cert_from(first, true));
  ASSERT_TRUE(eventually([&] { return replica->certificate(); }, Not("")));
  EXPECT_TRUE(consistently(idle, true, a_while));

  install(directory, serving_cert_from(first));
  EXPECT_TRUE(eventually([&] { return bundle_at(configuration(true)); }, first.pem));
  directory.write("ca.crt", "junk");
  EXPECT_TRUE(consistently([&] { return bundle_at(configuration(true)); }, first.pem, a_while));
}

TEST_F(FromFiles, WithoutACaTheInjectedBundleIsKept) {
  install(directory, serving_cert_from(first));
  const auto replica = start_ready();
  ASSERT_TRUE(eventually([&] { return plane.get(configuration(true)).is_null(); }, false));
  EXPECT_EQ(bundle_at(configuration(true)), "");

  plane.patch(configuration(true), yaml(concat(R"(
    - {op: replace, path: /webhooks/0/timeoutSeconds, value: 1}
    - {op: add, path: /webhooks/0/clientConfig/caBundle, value: ")",
                                               encode_base64(second.pem), "\"}")));
  ASSERT_TRUE(eventually([&] { return plane.get(configuration(true)); },
                         includes(yaml("webhooks: [{timeoutSeconds: 10}]"))));
  EXPECT_EQ(bundle_at(configuration(true)), second.pem);
}

TEST_F(FromFiles, ReplicasWhoseFilesDifferAreBothTrusted) {
  install(directory, serving_cert_from(first));
  directory.write("ca.crt", first.pem);
  const auto behind = start_ready();
  const test::Scratch updated;
  install(updated, serving_cert_from(second));
  updated.write("ca.crt", second.pem);
  options.cert_dir = updated.path();
  const auto ahead = start_ready();

  for (const bool mutating : {true, false}) {
    ASSERT_TRUE(eventually([&] {
      return registration::CABundle(bundle_at(configuration(mutating))) ==
             registration::CABundle(first.pem + second.pem);
    }));
  }
  EXPECT_TRUE(fall_quiet({behind.get(), ahead.get()}));
}

}  // namespace
}  // namespace davit::certs
