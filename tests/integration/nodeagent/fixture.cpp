#include "fixture.hpp"

#include "os/file.hpp"

#include <davit/base64.hpp>
#include <davit/patch.hpp>

#include <unistd.h>

namespace davit::test {
namespace {

constexpr std::string_view search_path = "PATH=/usr/local/bin:/usr/bin";

Command boot() {
  const std::string script = source_path("scripts/private-systemd");
  [[maybe_unused]] static const bool possible = (exit_unless_possible({{script, "check"}}), true);
  return {.words = {script, "up"}, .orphan_signal = SIGTERM};
}

Json unit(std::string_view name, std::string_view command) {
  return {{"name", concat(name, ".service")},
          {"content", concat("[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=", command,
                             "\n[Install]\nWantedBy=multi-user.target\n")}};
}

}  // namespace

Machine::Machine() : script_(boot()) {
  must(eventually([&] { return script_.out().ends_with('\n') || !script_.running(); }));
  pid_ = trim(script_.out());
  if (pid_.empty()) throw Error(Code::Failed, concat("systemd did not start:\n", script_.err()));
}

Machine::~Machine() {
  script_.close_input();
  std::ignore = script_.wait();
}

std::vector<std::string> Machine::entrance() const {
  return {"/usr/bin/nsenter", "--target", pid_, "--user", "--preserve-credentials", "--pid"};
}

std::string Machine::sh(const std::string& script, const std::vector<std::string>& arguments) const {
  Command command{entrance()};
  command.words.insert(command.words.end(),
                       {"--mount", "--net", "--root", "--wd", "env", "-i", std::string(search_path), "sh",
                        "-ec", "umask 022; " + script, "sh"});
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  const Finished done = run(command);
  if (done.status != 0) throw Error(Code::Failed, concat(script, " failed:\n", done.out, done.err));
  return std::string(trim(done.out));
}

void Machine::write(std::string_view path, std::string_view text) const {
  sh(R"(mkdir -p "${1%/*}"; printf %s "$2" >/tmp/new; mv /tmp/new "$1")",
     {std::string(path), std::string(text)});
}

std::string Machine::read(std::string_view path) const {
  const std::string whole = concat(root(), path);
  return ::access(whole.c_str(), F_OK) == 0 ? os::read_file(whole) : std::string(absent);
}

std::string Machine::mode(std::string_view path) const {
  return sh(R"(stat -c %a "$1")", {std::string(path)});
}

std::string Machine::listing() const {
  return sh(R"(find /etc /var -printf '%p %i %C@\n' | sort)");
}

bool Machine::has_program(const std::string& name) const {
  return !sh(R"(PATH=$PATH:/usr/sbin command -v "$1" || true)", {name}).empty();
}

bool Machine::has_other_users() const {
  return !sh("cat /proc/self/uid_map").ends_with(" 1");
}

void Machine::add_vendor_unit(std::string_view name, std::string_view content) const {
  write(concat("/usr/lib/systemd/system/", name), content);
}

void Machine::add_vendor_service(const std::string& name) const {
  add_vendor_unit(name + ".service", service(name)["content"].as_string());
  sh(R"(systemctl enable --now "$1")", {name});
}

void Machine::add_containerd() const {
  add_vendor_service("containerd");
  write("/etc/containerd/config.toml", "version = 2\n");
}

void Machine::add_real_containerd(std::string_view config) const {
  write(config_toml, config);
  add_vendor_unit("containerd.service",
                  "[Service]\nType=notify\nExecStart=/usr/bin/containerd\nDelegate=yes\nKillMode=process\n"
                  "StandardOutput=truncate:/run/containerd.out\n[Install]\nWantedBy=multi-user.target\n");
  // The agent gives containerd its own PATH, which lacks /usr/sbin.
  sh("mkdir -p /var/bin/containerruntimes; ln -s /usr/sbin/runc /var/bin/containerruntimes; ln -sfn /run "
     "/var/run;"
     "systemctl enable --now containerd");
}

void Machine::add_system_bus() const {
  write("/etc/passwd", "root:x:0:0::/:/bin/sh\n");
  write("/etc/bus.conf", R"(<busconfig><listen>systemd:</listen><policy context="default">
      <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>)");
  write("/usr/lib/systemd/system/dbus.socket", "[Socket]\nListenStream=/run/dbus/system_bus_socket\n");
  write("/usr/lib/systemd/system/dbus.service",
        "[Unit]\nRequires=dbus.socket\n[Service]\nExecStart=dbus-daemon --config-file=/etc/bus.conf "
        "--nofork\n");
  sh("systemctl daemon-reload; systemctl start dbus");
}

std::string Machine::property(const std::string& unit, const std::string& name) const {
  return sh(R"(systemctl show --value --property "$2" $1)", {unit, name});
}

std::string Machine::status(const std::string& unit) const {
  return sh(R"(echo $(systemctl is-enabled "$1" 2>/dev/null) $(systemctl is-active "$1"))", {unit});
}

std::vector<std::string> Machine::starts(std::string_view name) const {
  const std::string log = read(concat("/run/", name, ".log"));
  if (log == absent) return {};
  const auto lines = split(log, '\n');
  return {lines.begin(), lines.end() - (lines.empty() ? 0 : 1)};
}

Json file(std::string_view path, std::string_view data, std::string_view more) {
  return apply_merge_patch({{"path", path}, {"content", {{"inline", {{"data", data}}}}}}, yaml(more));
}

Json service(std::string_view name, std::string_view more) {
  return apply_merge_patch(unit(name, "/bin/sh -c 'echo $$TONE $$(cat /etc/%N) >>/run/%N.log'"), yaml(more));
}

Json unit_file(std::string_view name, std::string_view content) {
  return {{"name", name}, {"content", content}};
}

Json with_tone(std::string_view name, std::string_view value) {
  return yaml(tone_drop_in(value)).set("name", name);
}

Json failing_service(std::string_view name) {
  return unit(name, "/bin/false");
}

std::string tone_drop_in(std::string_view value) {
  return concat(R"(dropIns: [{name: tone.conf, content: "[Service]\nEnvironment=TONE=)", value, R"(\n"}])",
                "\n");
}

Json containerd(std::string_view more) {
  return {{"name", "containerd"},
          {"cgroupDriver", "systemd"},
          {"containerd", apply_merge_patch({{"sandboxImage", "registry.test/pause:1"}}, yaml(more))}};
}

Json Osc::document() const {
  return {{"apiVersion", "extensions.gardener.cloud/v1alpha1"},
          {"kind", "OperatingSystemConfig"},
          {"spec", {{"files", Json::array(files)}, {"units", Json::array(units)}, {"criConfig", cri}}},
          {"status", status}};
}

NodeAgent::NodeAgent() : name(cluster.fresh_namespace()) {
  add_node(name);
}

void NodeAgent::start(std::string_view settings, const std::vector<std::string>& variables) {
  const Json config{{"secretName", name},
                    {"kubernetesVersion", "1.34.3"},
                    {"hostName", name},
                    {"root", machine.root()},
                    {"systemdAddress", concat("unix:path=", machine.root(), "/run/systemd/private")}};
  std::vector<std::string> wrapper = machine.entrance();
  wrapper.insert(wrapper.end(), {"sh", "-c", R"(umask 077; exec env "$@")", "sh", std::string(search_path)});
  wrapper.insert(wrapper.end(), variables.begin(), variables.end());
  host.reset();
  host.emplace(
      cluster,
      HostOptions{
          .config = {{"log", {{"format", "json"}}},
                     {"plugins", {{"nodeagent", {{"config", apply_merge_patch(config, yaml(settings))}}}}}},
          .ns = name,
          .wrapper = wrapper});
  // Wait for the controller to start. A Secret that is submitted earlier would count as having existed at
  // startup.
  must(eventually([&] {
    return !host->process().running() || host->log().find("controller started") != std::string::npos;
  }));
}

void NodeAgent::add_node(const std::string& node_name) {
  cluster.create("/api/v1/nodes",
                 {{"metadata", {{"name", node_name}, {"labels", {{"kubernetes.io/hostname", name}}}}}});
}

void NodeAgent::add_secret(const std::string& secret_name, std::string_view key, std::string_view value) {
  cluster.apply({{"apiVersion", "v1"},
                 {"kind", "Secret"},
                 {"metadata", {{"name", secret_name}}},
                 {"data", {{key, encode_base64(value)}}}},
                "kube-system");
}

std::string NodeAgent::submit_text(std::string_view text) {
  std::string checksum = concat("revision-", ++submissions_);
  cluster.apply({{"apiVersion", "v1"},
                 {"kind", "Secret"},
                 {"metadata", {{"name", name}, {"annotations", {{"checksum/data-script", checksum}}}}},
                 {"data", {{"osc.yaml", encode_base64(text)}}}},
                "kube-system");
  return checksum;
}

void NodeAgent::apply(const Osc& osc) {
  if (!host) start();
  await(submit(osc));
}

void NodeAgent::await(const std::string& checksum) {
  must(eventually([&] { return applied(); }, checksum));
}

void NodeAgent::submit_failing(const Osc& osc, const std::string& cause) {
  if (!host) start();
  const std::size_t before = host->log().size();
  submit(osc);
  must(eventually([&] { return host->log().substr(before); },
                  testing::ContainsRegex("reconcile failed[^\n]*" + cause)));
}

std::string NodeAgent::applied() {
  return std::string(
      cluster.get(node_path())["metadata"]["annotations"]["checksum/cloud-config-data"].as_string());
}

std::vector<std::string> NodeAgent::events(std::string_view reason) {
  std::vector<std::string> found;
  for (const Json& event :
       cluster.list(concat("/api/v1/events?fieldSelector=involvedObject.kind=Node,involvedObject.name=", name,
                           ",reason=", reason))) {
    found.insert(found.end(), static_cast<std::size_t>(event["count"].as_int()),
                 concat(event["type"].as_string(), " ", event["message"].as_string()));
  }
  return found;
}

void NodeAgent::await_event(std::string_view reason, const std::string& part) {
  must(eventually([&] { return events(reason); }, Contains(HasSubstr(part))));
}

double NodeAgent::syncs() const {
  return host->metric("controller_runtime_reconcile_total").value_or(0);
}

double NodeAgent::runs_of(const std::string& controller) const {
  return host->metric("controller_runtime_reconcile_total", {{"controller", controller}}).value_or(0);
}

void NodeAgent::await_runs(const std::string& controller, int count) const {
  const auto runs = [&] { return runs_of(controller); };
  must(eventually(runs, testing::Ge(runs() + count)));
}

void NodeAgent::await_first_run(const std::string& controller) const {
  must(eventually([&] { return runs_of(controller); }, testing::Gt(0)));
}

void NodeAgent::await_syncs(int count) const {
  must(eventually([&] { return syncs(); }, testing::Gt(syncs() + count)));
}

}  // namespace davit::test
