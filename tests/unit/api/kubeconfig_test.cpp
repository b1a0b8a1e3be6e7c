#include "api/kubeconfig.hpp"

#include "api/exec_plugin.hpp"
#include "support/certificates.hpp"

#include <davit/base64.hpp>
#include <davit/testing/checks.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

#include <gmock/gmock.h>

#include <filesystem>

namespace davit::api {
namespace {

using test::Certificate;
using test::fails;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view exec_v1 = "apiVersion: client.authentication.k8s.io/v1";

/// Returns a kubeconfig whose one context joins the cluster "c" and the user "u", which have the given
/// fields.
std::string kubeconfig(std::string_view cluster, std::string_view user = "", std::string_view context = "") {
  return concat("current-context: x\n", "contexts: [{name: x, context: {cluster: c, user: u, ", context,
                "}}]\n", "clusters: [{name: c, cluster: {", cluster, "}}]\n", "users: [{name: u, user: {",
                user, "}}]\n");
}

class KubeconfigTest : public testing::Test {
 protected:
  Cluster load(std::string path = "", std::string context = "") {
    return load_cluster({.kubeconfig = std::move(path),
                         .context = std::move(context),
                         .environment = [&](const std::string& name) { return variables[name]; },
                         .service_account_directory = scratch.path("account")});
  }

  Cluster parse(std::string_view text) { return load(scratch.write("config", text)); }

  void enter_pod(const std::string& host) {
    variables["KUBERNETES_SERVICE_HOST"] = host;
    variables["KUBERNETES_SERVICE_PORT"] = "443";
    scratch.write("account/token", "t\n");
    scratch.write("account/ca.crt", ca.pem);
    scratch.write("account/namespace", "of-account\n");
  }

  test::Scratch scratch;
  std::map<std::string, std::string> variables;
  const Certificate ca = Certificate::root("ca");
  const std::string ca_data = encode_base64(ca.pem);
};

using Sources = KubeconfigTest;

TEST_F(Sources, TheFirstThatAppliesIsUsed) {
  variables["HOME"] = scratch.path();
  EXPECT_THAT([&] { load(); }, fails(Code::Invalid, "no cluster is configured"));
  scratch.write(".kube/config", kubeconfig("server: https://home"));
  variables["KUBERNETES_SERVICE_HOST"] = "without-a-port";
  EXPECT_EQ(load().server, "https://home");
  enter_pod("10.0.0.1");
  EXPECT_EQ(load().server, "https://10.0.0.1:443");
  variables["KUBECONFIG"] = scratch.write("listed", kubeconfig("server: https://listed"));
  EXPECT_EQ(load().server, "https://listed");
  EXPECT_EQ(parse(kubeconfig("server: https://named")).server, "https://named");
}

TEST_F(Sources, ABrokenOneNeverGivesWayToTheNext) {
  variables["HOME"] = scratch.path();
  const std::string good = scratch.write(".kube/config", kubeconfig("server: https://home"));
  EXPECT_THAT([&] { load(scratch.path("absent")); }, fails(Code::Failed, "absent: No such file"));

  enter_pod("10.0.0.1");
  EXPECT_THAT([&] { load("", "x"); }, fails(Code::Invalid, "needs a kubeconfig"));
  scratch.write("account/ca.crt", "rubbish");
  EXPECT_THAT([&] { load(); }, fails(Code::Invalid, "account/ca.crt: there is no certificate"));
  std::filesystem::remove(scratch.path("account/token"));
  EXPECT_THAT([&] { load(); }, fails(Code::Invalid, "account/token: No such file"));

  variables["KUBECONFIG"] = ":" + scratch.path("absent");
  EXPECT_THAT([&] { load(); }, fails(Code::Invalid, "KUBECONFIG: none of the files"));
  variables["KUBECONFIG"] = good + ":" + scratch.write("broken", "a: [");
  EXPECT_THAT([&] { load(); }, fails(Code::Invalid, "broken:"));
  variables["KUBECONFIG"] = good;
  EXPECT_THAT([&] { parse("current-context: x"); }, fails(Code::Invalid, R"(contexts: "x" is not defined)"));
}

TEST_F(Sources, InAPodAnIpv6HostIsBracketedAndTheFilesStayFiles) {
  enter_pod("fd00::1");
  const Cluster cluster = load();
  EXPECT_EQ(cluster.server, "https://[fd00::1]:443");
  EXPECT_EQ(cluster.token_file, scratch.path("account/token"));
  EXPECT_EQ(cluster.certificate_authority.file, scratch.path("account/ca.crt"));
  EXPECT_EQ(ClusterSource().service_account_directory, "/var/run/secrets/kubernetes.io/serviceaccount");
}

TEST_F(Sources, TheNamespaceIsThePodsAndThenTheContexts) {
  EXPECT_EQ(parse(kubeconfig("server: h")).default_namespace, "default");
  const std::string text = kubeconfig("server: h", "", "namespace: of-context");
  EXPECT_EQ(parse(text).default_namespace, "of-context");
  enter_pod("10.0.0.1");
  EXPECT_EQ(parse(text).default_namespace, "of-account");
  variables["POD_NAMESPACE"] = "of-variable";
  EXPECT_EQ(load().default_namespace, "of-variable");
}

using Merging = KubeconfigTest;

TEST_F(Merging, TheFirstFileToDefineANameSuppliesItsWholeEntry) {
  variables["KUBECONFIG"] = concat(
      scratch.write("a", "current-context: ''\nusers: [{name: u, user: {token: of-a}}]"),
      "::", scratch.path("missing"), ":", scratch.write("empty", ""), ":",
      scratch.write("b", kubeconfig("server: https://b", "token: of-b, as: admin")), ":",
      scratch.write("c", "current-context: other\nclusters: [{name: c, cluster: {server: 'https://c'}}]"));
  const Cluster cluster = load();
  EXPECT_EQ(cluster.token, "of-a");
  EXPECT_EQ(cluster.impersonation.user, "");
  EXPECT_EQ(cluster.server, "https://b");
}

TEST_F(Merging, PathsStartFromTheFileThatDefinedTheEntry) {
  const std::string authority = scratch.write("two/pki/ca.pem", ca.pem);
  const std::string token = scratch.write("~/token", "t");
  const std::string first =
      scratch.write("one/config", concat("users: [{name: u, user: {tokenFile: ../~/token, exec: {", exec_v1,
                                         "beta1, command: ./login}}}]"));
  const std::string second =
      scratch.write("two/config", kubeconfig("server: h, certificate-authority: pki/ca.pem"));
  variables["KUBECONFIG"] = concat(first, ":", std::filesystem::relative(second).string());
  const Cluster cluster = load();
  EXPECT_EQ(cluster.certificate_authority.file.front(), '/');
  EXPECT_TRUE(std::filesystem::equivalent(cluster.certificate_authority.file, authority));
  EXPECT_EQ(cluster.token_file, token);
  EXPECT_EQ(cluster.exec->options().command.program, scratch.path("one/login"));
}

using Fields = KubeconfigTest;

TEST_F(Fields, JsonNullsUnknownKeysAndOtherBrokenContextsAreTolerated) {
  const std::string path = scratch.write("config", R"({"current-context": "broken", "new": [1], "users": null,
      "contexts": [{"name": "broken", "context": {"cluster": "none"}}, null,
                   {"name": "x", "context": {"cluster": "c", "user": "", "namespace": null}}],
      "clusters": [{"name": "c", "cluster": {"server": "https://h", "insecure-skip-tls-verify": true, "proxy-url": null}},
                   {"name": "unused", "cluster": {"certificate-authority-data": "!"}}]})");
  const Cluster cluster = load(path, "x");
  EXPECT_EQ(cluster.server, "https://h");
  EXPECT_TRUE(cluster.insecure_skip_tls_verify);
  EXPECT_EQ(cluster.token, "");
}

TEST_F(Fields, TextStaysAsWrittenAndDataIsDecoded) {
  const Cluster cluster =
      parse(kubeconfig(concat("server: h, tls-server-name: no, certificate-authority-data: \"",
                              ca_data.substr(0, 9), "\\r\\n", ca_data.substr(9), "\""),
                       concat("token: 0123, as: 1.10, as-uid: 7, as-groups: [on, b], as-user-extra: {k: "
                              "[1e3]}, client-certificate-data: ",
                              ca_data, ", client-key-data: ", encode_base64(ca.key))));
  EXPECT_EQ(cluster.certificate_authority.data, ca.pem);
  EXPECT_EQ(cluster.client_certificate.data + cluster.client_key.data, ca.pem + ca.key);
  const Impersonation& as = cluster.impersonation;
  EXPECT_EQ(concat(cluster.tls_server_name, " ", cluster.token, " ", as.user, " ", as.uid), "no 0123 1.10 7");
  EXPECT_THAT(as.groups, ElementsAre("on", "b"));
  EXPECT_THAT(as.extra.at("k"), ElementsAre("1e3"));
}

TEST_F(Fields, AServerWithNoSchemeIsHttpsOnlyIfTlsIsConfigured) {
  const std::string pair =
      concat("client-certificate-data: ", ca_data, ", client-key: ", scratch.write("key", ca.key));
  EXPECT_EQ(parse(kubeconfig("server: 'h:8080'")).server, "http://h:8080");
  EXPECT_EQ(parse(kubeconfig("server: h, insecure-skip-tls-verify: yes")).server, "https://h");
  EXPECT_EQ(parse(kubeconfig("server: h, certificate-authority-data: " + ca_data)).server, "https://h");
  EXPECT_EQ(parse(kubeconfig("server: h", pair)).server, "https://h");
}

TEST_F(Fields, TheProxyUrlGoesBeforeTheEnvironmentAndIgnoresNoProxy) {
  variables = {{"HTTPS_PROXY", "http://of-variable"}, {"NO_PROXY", "direct"}};
  EXPECT_EQ(parse(kubeconfig("server: https://h")).proxy_url, "http://of-variable");
  EXPECT_EQ(parse(kubeconfig("server: https://direct")).proxy_url, "");
  EXPECT_EQ(parse(kubeconfig("server: https://direct, proxy-url: socks5://of-file")).proxy_url,
            "socks5://of-file");
}

TEST_F(Fields, AnExecPluginIsGivenTheClusterIfItAsks) {
  const std::string entry =
      concat("server: https://h, tls-server-name: n, proxy-url: http://p, certificate-authority: ",
             scratch.write("ca.pem", ca.pem), ", extensions: [{name: other, extension: 1}, ",
             "{name: client.authentication.k8s.io/exec, extension: {count: 3, id: '3'}}]");
  const std::string exec =
      concat("exec: {", exec_v1, ", command: login, args: [-n, 010], env: [{name: A, value: yes}], ",
             "interactiveMode: IfAvailable, installHint: Get it");
  const ExecOptions plain = parse(kubeconfig(entry, exec + "}")).exec->options();
  EXPECT_EQ(plain.command.program, "login");
  EXPECT_THAT(plain.command.arguments, ElementsAre("-n", "010"));
  EXPECT_EQ(plain.command.environment.at("A"), "yes");
  EXPECT_EQ(plain.install_hint, "Get it");
  EXPECT_TRUE(plain.cluster.is_null());

  EXPECT_EQ(parse(kubeconfig(entry, exec + ", provideClusterInfo: true}")).exec->options().cluster,
            (Json{{"server", "https://h"},
                  {"certificate-authority-data", ca_data},
                  {"tls-server-name", "n"},
                  {"proxy-url", "http://p"},
                  {"config", {{"count", 3}, {"id", "3"}}}}));
}

TEST_F(Fields, AnErrorNamesTheFileAndTheFieldAndNoSecret) {
  const auto of_cluster = [](const std::string& fields) { return kubeconfig("server: h, " + fields); };
  const auto of_user = [](const std::string& fields) { return kubeconfig("server: h", fields); };
  const auto of_exec = [&](const std::string& fields) {
    return of_user(concat("exec: {", exec_v1, ", ", fields, "}"));
  };
  const std::string certificate = "client-certificate-data: " + ca_data;
  const std::string secret = encode_base64("secret");

  for (const auto& [text, expected] : std::initializer_list<std::pair<std::string, std::string>>{
           {"secret", "the document: must be a mapping"},
           {"", "current-context: is not set"},
           {"users: {name: u}", "users: must be a list"},
           {"users: [{name: u}, {name: u}]", R"(users: "u" is defined twice)"},
           {"{current-context: x, contexts: [{name: x}]}", R"(context "x": cluster: is required)"},
           {"{current-context: x, contexts: [{name: x, context: {cluster: c, user: v}}], clusters: [{name: "
            "c}]}",
            R"(context "x": user: "v" is not defined)"},
           {kubeconfig(""), R"(cluster "c": server: is required)"},
           {kubeconfig("server: ftp://h"), R"(cluster "c": server: expected an https or http URL)"},
           {kubeconfig("server: 'https://u:secret@h:x'"), R"(cluster "c": server: it is not a URL)"},
           {of_cluster("proxy-url: 'ftp://u:secret@p'"), R"(cluster "c": proxy-url: the proxy's scheme)"},
           {of_cluster("insecure-skip-tls-verify: maybe"),
            R"(cluster "c": insecure-skip-tls-verify: must be true)"},
           {of_cluster("certificate-authority: absent"),
            R"(cluster "c": certificate-authority: cannot read)"},
           {of_cluster("certificate-authority-data: secret!"),
            R"(cluster "c": certificate-authority-data: it is not base64)"},
           {of_cluster(R"(certificate-authority-data: "\n")"),
            R"(cluster "c": certificate-authority-data: it is empty)"},
           {of_cluster("certificate-authority-data: " + secret),
            R"(cluster "c": certificate-authority-data: there is no)"},
           {of_cluster("certificate-authority: a, certificate-authority-data: " + ca_data),
            R"(cluster "c": certificate-authority: cannot be set with certificate-authority-data)"},
           {of_cluster("insecure-skip-tls-verify: true, certificate-authority-data: " + ca_data),
            R"(cluster "c": certificate-authority-data: cannot be set with insecure)"},
           {of_user(certificate), R"(user "u": client-certificate-data: needs client-key)"},
           {of_user(concat(certificate, ", client-key-data: ", secret)),
            R"(user "u": client-key-data: there is no)"},
           {of_user("client-key-data: " + secret), R"(user "u": client-key-data: needs client-certificate)"},
           {of_user("token: [secret]"), R"(user "u": token: must be a string)"},
           {of_user(R"(token: "secret\nsecret")"), R"(user "u": token: the Authorization header)"},
           {of_user("token: secret, username: me"), R"(user "u": token: cannot be set with username)"},
           {of_user("tokenFile: absent"), R"(user "u": tokenFile: cannot read)"},
           {of_user("as-groups: [g]"), R"(user "u": as: is required)"},
           {of_user("auth-provider: {name: oidc}"), R"(user "u": auth-provider: is not supported)"},
           {of_user("exec: {apiVersion: v1alpha1}"), R"(user "u": exec.apiVersion: expected)"},
           {of_exec("interactiveMode: Never"), R"(user "u": exec.command: is required)"},
           {of_exec("command: c"), R"(user "u": exec.interactiveMode: expected)"},
           {of_exec("command: c, interactiveMode: Always"),
            R"(user "u": exec.interactiveMode: cannot be Always)"},
           {of_exec("command: c, interactiveMode: Never, env: [{value: secret}]"),
            R"(user "u": exec.env[0].name: is)"},
       }) {
    const std::string& written = text;
    EXPECT_THAT(test::error_from([&] { parse(written); }).what(),
                testing::AllOf(testing::StartsWith(concat(scratch.path("config"), ": ", expected)),
                               testing::Not(HasSubstr("secret")), testing::Not(HasSubstr(secret))));
  }
}

}  // namespace
}  // namespace davit::api
