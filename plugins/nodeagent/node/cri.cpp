#include "nodeagent/node/cri.hpp"

#include "grpc/client.hpp"
#include "nodeagent/base/path.hpp"
#include "nodeagent/node/observe_containerd.hpp"

namespace nodeagent {
namespace {

using namespace std::chrono_literals;
namespace grpc = davit::grpc;

constexpr auto cri_timeout = 60s;
/// How long a wrapper script may take to run containerd.
constexpr auto exec_timeout = 2s;

/// Returns the root directory whose /run has systemd's socket. It differs from `root` if that was mounted
/// without the file systems below it.
std::string root_of_run(const Settings& settings) {
  constexpr std::string_view scheme = "unix:path=";
  const std::string& address = settings.systemd_address;
  const std::size_t end = address.rfind("/run/systemd/private");
  if (!address.starts_with(scheme) || end == std::string::npos) return settings.root;
  return address.substr(scheme.size(), end + 1 - scheme.size());
}

grpc::Status call_containerd(NodeContext& node, const std::string& path, const std::string& method,
                             std::chrono::seconds timeout) {
  OpenFile socket = node.root.locate(path);
  if (!socket) socket = RootFs(root_of_run(node.settings)).locate(path);
  if (!socket) return {grpc::Code::Unavailable, concat(path, " does not exist")};
  return grpc::call({.socket = concat("/proc/self/fd/", socket.get())}, {method}, timeout,
                    node.ctx.cancellation_fd());
}

grpc::Status ask_cri(NodeContext& node, const std::string& path) {
  const auto call = [&](std::string_view api) {
    return call_containerd(node, path, concat("/runtime.", api, ".RuntimeService/Status"), 5s);
  };
  const grpc::Status status = call("v1");
  // Before release 1.6, containerd has only the older API.
  return status.code == grpc::Code::Unimplemented ? call("v1alpha2") : status;
}

struct ContainerdProcess {
  bool found = false;
  /// The value of its flag --address, which overrides config.toml.
  std::string address;
};

ContainerdProcess find_containerd(const std::vector<std::string>& command_lines) {
  ContainerdProcess process;
  for (const std::string& line : command_lines) {
    const std::vector<std::string_view> words = davit::split(line, ' ');
    const auto program = std::ranges::find_if(words, [](std::string_view word) {
      return name_of(word.substr(0, word.find_last_not_of("\"'") + 1)) == "containerd";
    });
    // systemd puts the name of a process in parentheses until it has executed the unit's program.
    process.found =
        process.found || program != words.end() || line.starts_with('(') || line.starts_with("\"(");
    if (program != words.begin()) continue;
    for (auto word = program; word != words.end(); ++word) {
      if (word->starts_with("--address=")) process.address = word->substr(word->find('=') + 1);
      if ((*word == "--address" || *word == "-a") && word + 1 != words.end()) process.address = word[1];
    }
  }
  return process;
}

}  // namespace

std::string check_containerd(NodeContext& node) {
  const grpc::Status status = call_containerd(node, node.settings.containerd_address,
                                              "/containerd.services.version.v1.Version/Version", 10s);
  if (node.ctx.cancelled()) throw Error(Code::Cancelled, "the check of containerd was cancelled");
  return status.ok() ? "" : status.to_string();
}

std::string await_cri(NodeContext& node) {
  const std::string unit(containerd_unit);
  const std::string configured = configured_cri_socket(node.root);
  if (configured.empty()) return {};
  for (const auto start = std::chrono::steady_clock::now();; node.ctx.sleep(100ms)) {
    const auto waited = std::chrono::steady_clock::now() - start;
    const std::string sub_state = node.systemd.sub_state_of(unit);
    if (std::string cause = node.systemd.failure_of(unit); !cause.empty()) return cause;
    if (sub_state == "dead") return "the unit is not running";

    const ContainerdProcess process = find_containerd(node.systemd.command_lines_of(unit));
    const grpc::Status status = ask_cri(node, process.address.empty() ? configured : process.address);
    if (status.ok()) return {};
    if (status.code == grpc::Code::Unimplemented)
      return "containerd runs, but its CRI plugin did not load: containerd's log has the cause";
    if (status.code == grpc::Code::Unavailable && !process.found &&
        (sub_state == "exited" || waited > exec_timeout)) {
      node.ctx.info("CRI was not checked, because the unit does not run containerd", {{"unit", unit}});
      return {};
    }
    // A CRI plugin that has loaded answers UNKNOWN while it recovers the node's containers. Another restart
    // would not make that faster.
    if (waited > cri_timeout)
      return status.code == grpc::Code::Unknown ? "" : "CRI does not respond: " + status.to_string();
  }
}

}  // namespace nodeagent
