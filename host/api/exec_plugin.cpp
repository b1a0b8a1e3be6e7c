#include "api/exec_plugin.hpp"

#include "config/yaml.hpp"
#include "net/message.hpp"
#include "net/tls.hpp"

#include <davit/text.hpp>

#include <optional>

namespace davit::api {
namespace {

[[noreturn]] void unusable(std::string_view cause) {
  throw Error(Code::Failed, concat("its output is unusable: ", cause));
}

Json parse_output(std::string_view output) {
  // The parser's own message is dropped, since it could quote a secret.
  try {
    std::vector<Json> documents = config::read_yaml(output, "output", config::Scalars::Text);
    return documents.size() == 1 ? std::move(documents.front()) : Json();
  } catch (const Error&) {
    unusable("it is neither JSON nor YAML");
  }
}

}  // namespace

ExecCredential parse_exec_credential(std::string_view output, std::string_view api_version) {
  const Json document = parse_output(output);
  if (document["kind"] != "ExecCredential") unusable("it is not an ExecCredential");
  if (document["apiVersion"] != api_version) unusable(concat("its apiVersion is not ", api_version));

  const Json& status = document["status"];
  ExecCredential credential{.token = std::string(trim(status["token"].as_string())),
                            .certificates = std::string(status["clientCertificateData"].as_string()),
                            .key = std::string(status["clientKeyData"].as_string())};
  if (credential.certificates.empty() != credential.key.empty()) {
    unusable("status has only one of clientCertificateData and clientKeyData");
  }
  if (credential.token.empty() && credential.key.empty()) unusable("status has no token and no certificate");
  try {
    net::check_header("Authorization", credential.token);
    if (!credential.key.empty()) net::check_key_pair(credential.certificates, credential.key);
    const Json& expiry = status["expirationTimestamp"];
    if (!expiry.is_null()) credential.expiry = parse_time(expiry.as_string());
  } catch (const Error& error) {
    unusable(error.what());
  }
  return credential;
}

struct ExecPlugin::Run {
  std::shared_ptr<const ExecCredential> credential;
  std::optional<std::string> failure;
};

ExecPlugin::ExecPlugin(ExecOptions options) : options_(std::move(options)) {}

std::shared_ptr<const ExecCredential> ExecPlugin::credential(const os::CancelScope& scope) {
  std::unique_lock lock(mutex_);
  if (cached_ && now() < cached_->expiry) return cached_;
  if (!run_) start_run();

  const std::shared_ptr<const Run> run = run_;
  if (!scope.wait(finished_, lock, [&] { return run != run_; })) {
    if (scope.cancelled()) throw Error(Code::Cancelled, "cancelled while waiting for the credential plugin");
    throw Error(Code::TimedOut, "timed out while waiting for the credential plugin");
  }
  if (run->failure) throw Error(Code::Failed, concat("the credential plugin failed: ", *run->failure));
  return run->credential;
}

void ExecPlugin::reject(const std::shared_ptr<const ExecCredential>& rejected) {
  const std::scoped_lock lock(mutex_);
  if (cached_ == rejected) cached_.reset();
}

void ExecPlugin::start_run() {
  auto run = std::make_shared<Run>();
  // The assignment joins the previous runner. That cannot deadlock, since it has already released `mutex_`
  // for good.
  runner_ = std::jthread([this, serial = ++runs_](const std::stop_token& stop) {
    Run outcome;
    try {
      ExecCredential issued = execute(os::CancelScope(stop).within(options_.timeout));
      issued.serial = serial;
      outcome.credential = std::make_shared<const ExecCredential>(std::move(issued));
    } catch (const std::exception& error) {
      outcome.failure = error.what();
    }
    const std::scoped_lock lock(mutex_);
    cached_ = outcome.credential;
    *std::exchange(run_, nullptr) = std::move(outcome);
    finished_.notify_all();
  });
  run_ = std::move(run);
}

ExecCredential ExecPlugin::execute(const os::CancelScope& scope) const {
  Json spec{{"interactive", false}};
  if (!options_.cluster.is_null()) spec.set("cluster", options_.cluster);
  os::Command command = options_.command;
  command.environment["KUBERNETES_EXEC_INFO"] = Json{
      {"apiVersion", options_.api_version},
      {"kind", "ExecCredential"},
      {"spec", std::move(spec)}}.dump();
  try {
    return parse_exec_credential(os::run(command, scope), options_.api_version);
  } catch (const os::ProgramNotFound& error) {
    if (options_.install_hint.empty()) throw;
    throw Error(Code::Failed, concat(error.what(), ". ", trim(options_.install_hint)));
  }
}

}  // namespace davit::api
