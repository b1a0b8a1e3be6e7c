#include "load.hpp"

#include "os/file.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <future>
#include <iostream>
#include <thread>

namespace davit::test {

using namespace std::chrono_literals;

double seconds_since(os::Instant start) {
  return std::chrono::duration<double>(os::Clock::now() - start).count();
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size())));
}

double idle_seconds() {
  const std::string uptime = os::read_file("/proc/uptime");
  return std::stod(uptime.substr(uptime.find(' '))) / std::thread::hardware_concurrency();
}

double cpu_seconds(const Process& process) {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(process.pid(), &clock) != 0 || ::clock_gettime(clock, &time) != 0 ||
      !process.running()) {
    throw Error(Code::Failed, concat("the controller has ended:\n", process.err()));
  }
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double mebibytes(pid_t pid, std::string_view field) {
  const std::string status = os::read_file(concat("/proc/", pid, "/status"));
  return std::stod(status.substr(status.find(field) + field.size() + 1)) / 1024;
}

void settle(const Process& process) {
  const auto is_quiet = [&] {
    const double before = cpu_seconds(process);
    std::this_thread::sleep_for(1s);
    return cpu_seconds(process) - before < 0.01;
  };
  must(eventually(is_quiet, true, 10min));
}

os::Cleanup pin_to_core(std::size_t core) {
  cpu_set_t before{};
  cpu_set_t one{};
  CPU_SET(core, &one);
  if (::sched_getaffinity(0, sizeof before, &before) != 0 || ::sched_setaffinity(0, sizeof one, &one) != 0)
    throw Error(Code::Failed, concat("cannot run on core ", core));
  return os::Cleanup([before] { ::sched_setaffinity(0, sizeof before, &before); });
}

Json pod_spec() {
  Json container =
      yaml(R"({name: agent, image: 'busybox:1.36', command: [sleep, infinity], ports: [{containerPort: 8888}],
                            resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 512Mi}}})");
  for (int i = 0; i < 8; ++i)
    container.edit("env").push({{"name", concat("SETTING_", i)}, {"value", concat("value-", i)}});
  return {{"containers", Json::array({container})}};
}

Workload::Workload(ControlPlane& cluster, Kind kind, bool runs_pods)
    : cluster_(cluster),
      kind_(std::move(kind)),
      objects_(caches_.acquire(
          {.api_version = kind_.api_version, .kind = kind_.name, .ns = "default", .keep = {"status"}})) {
  if (runs_pods) {
    pods_ = caches_.acquire({.api_version = "v1", .kind = "Pod", .ns = "default", .metadata_only = true});
    subscriptions_.push_back(pods_->subscribe(std::bind_front(&Workload::run_pod, this)));
  }
  subscriptions_.push_back(objects_->subscribe([this](const cache::Change& change) {
    if (!change.after || !kind_.is_ready(Json::parse(change.after->text()))) return;
    const std::scoped_lock lock(mutex_);
    ready_.emplace(change.after->name());
    changed_.notify_all();
  }));
  must(satisfies(objects_->wait_until_synced(os::CancelScope().within(1min)), true));
}

void Workload::run_pod(const cache::Change& change) {
  if (change.before) return;
  kubelet_.post([this, name = std::string(change.after->name())] {
    static const Json running =
        yaml("status: {phase: Running, podIP: 10.0.0.1, conditions: [{type: Ready, status: 'True'}]}");
    try {
      cluster_.patch(concat("/api/v1/namespaces/default/pods/", name, "/status"), running);
    } catch (const Error& error) {
      if (!error.is_not_found()) std::cerr << error.what() << '\n';
    }
  });
}

void Workload::create(const std::string& name) {
  cluster_.create(concat("/apis/", kind_.api_version, "/namespaces/default/", kind_.plural),
                  {{"apiVersion", kind_.api_version},
                   {"kind", kind_.name},
                   {"metadata", {{"name", name}}},
                   {"spec", kind_.spec(name)}});
}

void Workload::await(const std::string& name) {
  std::unique_lock lock(mutex_);
  if (!os::CancelScope().within(15min).wait(changed_, lock, [&] { return ready_.contains(name); })) {
    throw Error(Code::TimedOut, concat(name, " never became ready"));
  }
}

std::vector<double> Workload::make(const std::string& prefix, std::size_t count, std::size_t clients,
                                   bool one_by_one) {
  std::vector<double> seconds(count);
  std::atomic<std::size_t> next = 0;
  const auto client = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      const os::Instant began = os::Clock::now();
      create(concat(prefix, "-", i));
      if (one_by_one) await(concat(prefix, "-", i));
      seconds[i] = seconds_since(began);
    }
  };
  std::vector<std::future<void>> running(clients);
  for (auto& one : running) one = std::async(std::launch::async, client);
  for (auto& one : running) one.get();
  for (std::size_t i = 0; i < count; ++i) await(concat(prefix, "-", i));
  return seconds;
}

}  // namespace davit::test
