#include <davit/testing/host.hpp>

#include "internal.hpp"

#include <davit/patch.hpp>
#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <iostream>
#include <mutex>
#include <random>

namespace davit::test {
namespace {

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// A port that was just handed out is not bound yet, and neither is that of a restarting host. So the latest
// ports are locked against every test program, with abstract socket names that the kernel frees when this
// program ends.
bool reserve_port(std::uint16_t port) {
  constexpr std::size_t most_reserved = 256;
  static std::mutex mutex;
  static std::deque<Descriptor> reserved;

  sockaddr_un address{.sun_family = AF_UNIX};
  concat("davit-test-port-", port).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  Descriptor name(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::bind(name.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return false;
  const std::scoped_lock lock(mutex);
  reserved.push_back(std::move(name));
  if (reserved.size() > most_reserved) reserved.pop_front();
  return true;
}

// Sends `request` to a loopback port, and returns all that arrives until the connection closes.
std::string ask(std::uint16_t port, std::string_view request) {
  const sockaddr_in address = loopback(port);
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  ::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL);
  std::string answer;
  std::array<char, 16384> block{};
  for (ssize_t count = 0; (count = ::recv(socket.get(), block.data(), block.size(), 0)) > 0;)
    answer.append(block.data(), static_cast<std::size_t>(count));
  return answer;
}

}  // namespace

Finished run_davit(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), detail::program());
  return run({std::move(arguments)});
}

Json admission_on(std::uint16_t port) {
  const std::string address = concat("127.0.0.1:", port);
  return {{"listen", address}, {"url", "https://" + address}, {"shutdownDelay", "0s"}};
}

std::uint16_t free_port() {
  std::random_device random;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const auto port = static_cast<std::uint16_t>(11000 + random() % 9000);
    // The lock is taken first, because the test bind below could keep the port's holder from binding it.
    if (!reserve_port(port)) continue;
    const sockaddr_in address = loopback(port);
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return port;
  }
  throw Error(Code::Failed, "no loopback port is free");
}

Host::Host(ControlPlane& cluster, const HostOptions& options)
    : cluster_(cluster),
      folder_(cluster.folder()),
      ns_(options.ns.empty() ? cluster.fresh_namespace() : options.ns),
      name_(options.config["name"].as_string(ns_)),
      admin_port_(free_port()),
      command_{.words = {detail::program(), "run", "--config", config_file(), "--kubeconfig",
                         folder_.path("kubeconfig")},
               .environment = options.environment},
      wrapped_(!options.wrapper.empty()),
      shows_log_(options.shows_log) {
  command_.words.insert(command_.words.begin(), options.wrapper.begin(), options.wrapper.end());
  Json config = detail::with_plugins_beside_test(options.config);
  if (!config.contains("admission")) config.set("admission", admission_on(free_port()));
  if (!config.contains("version")) config.set("version", 1);
  if (!config.contains("stateDir")) config.set("stateDir", folder_.path("state"));
  if (!config.contains("terminationLog")) config.set("terminationLog", folder_.path("termination-log"));
  config.set("name", name_).edit("admin").set("listen", concat("127.0.0.1:", admin_port_));
  folder_.write("config.yaml", config.dump());
  grant_rights();

  Json kubeconfig = cluster.kubeconfig_for(ns_, name_);
  Json& server = kubeconfig.edit("clusters").edit_items().at(0).edit("cluster");
  server = apply_merge_patch(server, options.cluster);
  folder_.write("kubeconfig", kubeconfig.dump());
  start();
}

// NOLINTNEXTLINE(bugprone-exception-escape): `stop` throws only if other code has reaped the child process.
Host::~Host() {
  if (wrapped_) stop(SIGKILL);
  if (shows_log_ && (testing::Test::HasFailure() || std::uncaught_exceptions() > 0)) {
    std::cerr << "The log of " << name_ << ":\n" << earlier_logs_ << log();
  }
}

void Host::grant_rights() {
  const Finished printed =
      run_davit({"manifests", "--config", config_file(), "--only", "rbac", "--namespace", ns_});
  if (printed.status != 0) throw Error(Code::Failed, concat("davit manifests failed:\n", printed.err));
  for (const Json& object : cluster_.apply_yaml(printed.out, ns_)) {
    if (!object["rules"].empty() && !object["metadata"]["labels"].contains("davit/optional"))
      cluster_.wait_for_role(object, user());
  }
}

void Host::start() {
  // The child is sure to be gone only once its wrapper has exited.
  if (process_ && wrapped_) stop(SIGKILL);
  if (process_) earlier_logs_ += log();
  process_.emplace(command_);
  const auto answers = eventually([&] { return !process_->running() || fetch("/healthz").status != 0; });
  // A plugin may ask for a clean exit as soon as it has started.
  if (!answers || process_->wait({}).value_or(0) != 0)
    throw Error(Code::Failed, concat("davit did not start:\n", log()));
}

std::optional<int> Host::stop(int signal) {
  if (const pid_t target = pid(); target != 0) ::kill(target, signal);
  return process_->wait();
}

pid_t Host::pid() const {
  const pid_t started = process_->pid();
  if (!wrapped_) return started;
  return std::stoi("0" + detail::read_file(concat("/proc/", started, "/task/", started, "/children")));
}

std::ptrdiff_t Host::writes_to(std::string_view resource) const {
  return std::ranges::count_if(
      requests(), [&](const Audited& request) { return request.is_write() && request.resource == resource; });
}

std::string Host::user() const {
  return concat("system:serviceaccount:", ns_, ":", name_);
}

Page Host::fetch(std::string_view target) const {
  const std::string response =
      ask(admin_port_, concat("GET ", target, " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"));
  const auto blank_line = response.find("\r\n\r\n");
  if (blank_line == std::string::npos) return {};
  return {std::stoi(response.substr(response.find(' '))), response.substr(blank_line + 4)};
}

std::optional<double> Host::metric(std::string_view name,
                                   const std::map<std::string, std::string>& labels) const {
  const Page page = fetch("/metrics");
  std::optional<double> sum;
  for (const std::string_view line : split(page.body, '\n')) {
    const auto has_label = [&](const auto& label) {
      const std::string pair = concat(label.first, "=", quote(label.second));
      return line.find("{" + pair) != std::string_view::npos ||
             line.find("," + pair) != std::string_view::npos;
    };
    if (line.substr(0, line.find_first_of("{ ")) == name && std::ranges::all_of(labels, has_label)) {
      sum = sum.value_or(0) + std::stod(std::string(line.substr(line.rfind(' '))));
    }
  }
  return sum;
}

}  // namespace davit::test
