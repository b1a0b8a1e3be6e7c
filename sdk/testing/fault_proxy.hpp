#pragma once

#include "client.h"
#include "fault.hpp"

#include <davit/json.hpp>
#include <davit/testing/control_plane.hpp>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace davit::test::detail {

using SweepClock = std::chrono::steady_clock;
/// Each kind is an API version and a plural.
using Kinds = std::set<std::pair<std::string, std::string>>;

/// What the proxies of one trial have seen. Requests that a host makes for itself, such as those for its
/// Lease, its webhooks and Events, are left out.
struct Recording {
  void note(std::string_view line);

  std::mutex mutex;
  std::condition_variable changed;
  Traffic traffic;
  /// The namespaced kinds that were watched or written.
  Kinds kinds;
  /// The objects that a host deleted, by UID, as they were just before.
  std::map<std::string, Json> deleted;
  /// One line for each request, for the report of a failure.
  std::vector<std::string> lines;
  bool fault_happened = false;
  SweepClock::time_point began = SweepClock::now();
  SweepClock::time_point last_activity = began;
};

/// A proxy between one host and the API server, which records the host's requests and injects the trial's
/// fault.
class FaultProxy {
 public:
  struct Options {
    /// The namespace of the host's ServiceAccount and Lease.
    std::string host_ns;
    std::string user;
    Fault fault;
    /// Kills the host. It is called on one of the proxy's threads.
    std::function<void()> kill;
  };

  FaultProxy(ControlPlane& cluster, Recording& recording, Options options);
  FaultProxy(const FaultProxy&) = delete;
  FaultProxy& operator=(const FaultProxy&) = delete;
  ~FaultProxy();

  [[nodiscard]] const std::string& url() const { return url_; }

  /// Closes the watches that the fault names, and fails the host's next attempt if the fault says so. Returns
  /// false if none is open.
  bool break_watches();
  /// While they are held, the watches that the fault names stay open and their events wait.
  void hold_watches(bool held);
  /// Returns whether the host has yet to reopen a watch that was closed, or events are being withheld from
  /// it.
  [[nodiscard]] bool has_lagging_watch() const;

 private:
  struct Call;
  struct Watch {
    FaultProxy& proxy;
    davit_test_exchange* exchange;
    std::string target;
    bool cut = false;
    /// A late watch passes events on until this time, and then delays the next one.
    SweepClock::time_point flowing_until;
  };

  void serve(const Call& call);
  void serve_write(const Call& call);
  void serve_watch(const Call& call);
  void forward(const Call& call, bool deliver);
  void refuse(const Call& call, Fault::Kind kind);
  void delay(Watch& watch);
  std::size_t cut_watches(bool all);

  ControlPlane& cluster_;
  Recording& recording_;
  const Options options_;
  // The recording's mutex guards these.
  std::list<Watch> watches_;
  bool held_ = false;
  bool owes_refusal_ = false;
  SweepClock::time_point reopen_by_;
  std::size_t delayed_watches_ = 0;

  std::string url_;
  davit_test_proxy* proxy_ = nullptr;
};

}  // namespace davit::test::detail
