#include "replica.hpp"

#include "api/kubeconfig.hpp"
#include "net/client.hpp"
#include "os/file.hpp"

#include <davit/base64.hpp>
#include <davit/text.hpp>

#include <fcntl.h>
#include <unistd.h>

namespace davit::certs {
namespace {

using namespace std::chrono_literals;

net::ServerResponse allow(const net::ServerRequest& request) {
  if (request.body.empty()) return {};
  Json review = Json::parse(request.body);
  review.set("response", {{"uid", review.erase("request")["uid"]}, {"allowed", true}});
  return {.body = review.dump(), .content_type = "application/json"};
}

}  // namespace

Replica::Replica(const api::Cluster& cluster, const webhook::WebhookSet& webhook_set,
                 const registration::Options& options, std::uint16_t port, bool owned_by_roles)
    : client_(cluster, {.on_attempt =
                            [this](std::string_view method, int code) {
                              ++requests_;
                              if (method != "GET") ++writes_;
                              if (code == 403) ++forbidden_;
                            }}),
      owner_setter_(client_, webhook_set.host, owned_by_roles),
      server_({.host = "127.0.0.1", .port = port, .tls = true}, net::Server::Handler(allow)),
      rotator_(client_, caches_, owner_setter_, metrics_, webhook_set, options,
               [this](std::string_view certificates, std::string_view key) {
                 server_.set_certificate(certificates, key);
                 const std::scoped_lock lock(mutex_);
                 certificate_ = certificates;
               }) {}

bool Replica::is_trusted_by(const std::string& ca_certs, const std::string& name) const {
  if (ca_certs.empty()) return false;
  try {
    net::Client client(net::parse_url(concat("https://127.0.0.1:", port())),
                       {.tls = {.ca_certs = ca_certs}, .server_name = name});
    return client.send({}, {}).status == 200;
  } catch (const Error&) {
    return false;
  }
}

std::string Replica::certificate() {
  const std::scoped_lock lock(mutex_);
  return certificate_;
}

RotatorTest::RotatorTest()
    : cluster(api::load_cluster({.kubeconfig = plane.admin_kubeconfig()})),
      webhook_set{.host = host,
                  .own_namespace = host,
                  .service_namespace = host,
                  .service_name = "hooks",
                  .webhooks = {hook("edit", true), hook("check", false)}} {
  options.timing.read_files = 20ms;
  options.timing.retry = {.first = 20ms, .longest = 200ms};
  options.clock = [this] { return now() + skew.load(); };
}

void RotatorTest::TearDown() {
  for (const std::string& path : {configuration(true), configuration(false)}) {
    if (!plane.get(path).is_null()) plane.remove(path);
  }
}

std::unique_ptr<Replica> RotatorTest::start_ready() {
  auto replica = start();
  test::must(test::eventually([&] { return replica->ready(); }));
  return replica;
}

std::string RotatorTest::configuration(bool mutating) const {
  return concat("/apis/admissionregistration.k8s.io/v1/", mutating ? "mutating" : "validating",
                "webhookconfigurations/", host);
}

std::string RotatorTest::secret() const {
  return concat("/api/v1/namespaces/", host, "/secrets/", host, "-webhook-tls");
}

std::string RotatorTest::crd() const {
  return "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/" + crd_name;
}

void RotatorTest::create_crd(const Json& conversion) {
  Json object = test::yaml(concat("metadata: {name: ", crd_name, R"(, annotations: {installer: other}}
spec:
  group: )",
                                  host, R"(.test
  scope: Namespaced
  names: {plural: things, kind: Thing}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}])"));
  object.edit("spec").set("conversion", conversion);
  plane.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", object);
}

std::string RotatorTest::bundle_at(const std::string& path) {
  const Json object = plane.get(path);
  const Json& webhook =
      object.contains("spec") ? object["spec"]["conversion"]["webhook"] : object["webhooks"].item(0);
  return decode_base64(webhook["clientConfig"]["caBundle"].as_string());
}

std::string RotatorTest::stored(std::string_view key) {
  return decode_base64(plane.get(secret())["data"][key].as_string());
}

std::string RotatorTest::phase() {
  return std::string(plane.get(secret())["metadata"]["annotations"]["davit/phase"].as_string());
}

testing::AssertionResult RotatorTest::fall_quiet(const std::vector<const Replica*>& replicas) {
  const auto writes = [&] {
    int sum = 0;
    for (const Replica* replica : replicas) sum += replica->writes();
    return sum;
  };
  // Replicas that undo each other's writes back off, so a pause alone would prove nothing.
  const int limit = writes() + 4 * static_cast<int>(replicas.size());
  const auto quiet =
      test::retry([&] { return test::consistently(writes, writes(), a_while); }, test::default_patience);
  return quiet ? test::satisfies(writes(), testing::Le(limit)) : quiet;
}

webhook::Webhook RotatorTest::hook(const std::string& name, bool mutating) {
  return {name + ".example.com", "/" + name, mutating, test::yaml(R"(
    rules: [{apiGroups: [absent.test], apiVersions: [v1], resources: [things], operations: [CREATE]}])")};
}

CapturedLog::CapturedLog() : original_(::dup(STDERR_FILENO)) {
  const Descriptor file(::open(folder_.write("log", "").c_str(), O_WRONLY | O_CLOEXEC));
  ::dup2(file.get(), STDERR_FILENO);
}

CapturedLog::~CapturedLog() {
  ::dup2(original_.get(), STDERR_FILENO);
}

std::string CapturedLog::text() const {
  return os::read_file(folder_.path("log"));
}

}  // namespace davit::certs
