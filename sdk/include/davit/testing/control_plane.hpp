#pragma once

#include <davit/json.hpp>
#include <davit/testing/checks.hpp>
#include <davit/testing/process.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/time.hpp>

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct davit_test_client;

namespace davit::test {

/// A request as the API server's audit log has it.
struct Audited {
  std::string verb;      ///< For example "list", "watch", "create" or "patch".
  std::string resource;  ///< For example "pods" or "pods/status". It is empty for discovery.
  std::string ns;
  std::string name;
  std::string uri;  ///< The URI has its query, and is percent-encoded.
  int code = 0;
  Time received;

  [[nodiscard]] bool is_write() const { return verb != "get" && verb != "list" && verb != "watch"; }
};

std::ostream& operator<<(std::ostream& stream, const Audited& request);

/// A real etcd and kube-apiserver, with an administrator's client. Requests are thread-safe, and throw
/// `Error` for an error response. A path may end in a query, whose values are not percent-encoded yet.
class ControlPlane {
 public:
  /// Returns the control plane that all tests of a program share, and starts it on first use. If the
  /// Kubernetes programs are missing, the test program exits as skipped or, with CI=true, as failed.
  static ControlPlane& shared();

  ControlPlane();
  ~ControlPlane();

  /// Returns null if there is no such object.
  Json get(std::string_view path);
  /// Returns the items of a collection.
  Json::Array list(std::string_view path);
  Json create(std::string_view path, const Json& object);
  Json replace(std::string_view path, const Json& object);
  /// Sends an object as a merge patch, and an array as a JSON Patch.
  Json patch(std::string_view path, const Json& patch);
  /// `options` is a DeleteOptions.
  void remove(std::string_view path, const Json& options = Json::object());

  /// Applies an object with server-side apply. A namespaced object without a namespace goes to `ns`. For a
  /// CRD, this waits until it is served.
  Json apply(const Json& object, std::string_view ns = "default");
  std::vector<Json> apply_yaml(std::string_view text, std::string_view ns = "default");

  /// Creates a namespace that no other test uses, and returns its name.
  std::string fresh_namespace();
  /// Waits until the CRD named as "PLURAL.GROUP" exists, and discovery lists it.
  void wait_for_crd(std::string_view name);
  /// Waits until `user` may do what a Role or ClusterRole that is bound to it allows. The authorizer sees new
  /// roles and bindings only through a cache.
  void wait_for_role(const Json& role, std::string_view user);
  /// Waits until an object's condition has that status, and returns the object. Throws if it never does.
  Json wait_for_condition(std::string_view path, std::string_view type, std::string_view status = "True",
                          std::chrono::milliseconds timeout = default_patience);

  /// Returns the requests of a user other than the administrator, oldest first. A watch is listed as soon as
  /// it starts.
  [[nodiscard]] std::vector<Audited> requests_of(std::string_view user) const;

  /// These return false if the program is not installed, so pass the result to DAVIT_REQUIRE. Each program
  /// starts once, and then runs for every later test too. The garbage collector is slow to notice a CRD that
  /// is created after it has started. The controller "csrsigning" signs with next-ca.crt of `folder()`.
  [[nodiscard]] bool start_controller_manager(std::string_view controllers = "garbagecollector");
  [[nodiscard]] bool start_scheduler();

  /// Kills the API server, and waits for a new one. Call this and the next three methods from only one
  /// thread.
  void restart_api_server();
  void compact_etcd();
  /// A restore takes etcd back to the snapshot, resourceVersions included, and restarts the API server.
  void snapshot_etcd();
  void restore_etcd();

  /// Returns a kubeconfig for an existing ServiceAccount, whose context is in that ServiceAccount's
  /// namespace.
  Json kubeconfig_for(std::string_view ns, std::string_view service_account);

  /// Returns the directory with admin.kubeconfig, and with ca.crt and ca.key, which the API server trusts for
  /// client certificates. It is removed even if the test is killed.
  [[nodiscard]] const std::string& folder() const { return folder_.path(); }
  [[nodiscard]] std::string admin_kubeconfig() const { return folder_.path("admin.kubeconfig"); }
  /// Returns the API server's URL, such as "https://127.0.0.1:1234".
  [[nodiscard]] const std::string& server() const { return server_; }

 protected:
  /// Runs `script` with the directory as its last argument, and calls `on_ready` with it before connecting.
  ControlPlane(std::vector<std::string> script, void (*on_ready)(const Scratch& folder));

 private:
  Json send(std::string_view method, std::string_view path, const Json& body,
            std::string_view content_type = "application/json");
  bool start(const std::string& program, std::string_view flags);
  std::string next_answer();

  Scratch folder_;
  Process script_;
  std::size_t answered_ = 0;
  std::map<std::string, bool> started_;
  std::string server_;
  std::shared_ptr<davit_test_client> client_;
  std::atomic<int> namespaces_ = 0;
};

/// Runs a script that says whether tests can run here. If not, the test program exits with the script's
/// reason, as skipped or, with CI=true, as failed.
void exit_unless_possible(const Command& check);

/// Returns the condition of that type in an object's status, or null.
Json condition(const Json& object, std::string_view type);

}  // namespace davit::test
