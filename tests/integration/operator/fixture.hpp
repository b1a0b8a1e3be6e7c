#pragma once

#include <davit/testing/checks.hpp>
#include <davit/testing/control_plane.hpp>
#include <davit/testing/host.hpp>
#include <davit/text.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace davit::test {

/// The real host with the plugin, and a fresh namespace whose default account may use Widgets, any other
/// defined kind, and ConfigMaps. Text arguments are YAML, in which ACTION stands for the spec of a Job.
class OperatorTest : public testing::Test {
 protected:
  explicit OperatorTest(ControlPlane& plane = ControlPlane::shared()) : cluster(plane) {}

  void SetUp() override;
  void TearDown() override;

  /// For a host whose config has this merge patch.
  [[nodiscard]] HostOptions options(std::string_view changes = "{}") const;
  /// Starts a new host, and waits until the API server calls its webhook.
  void start(std::string_view changes = "{}");
  /// Starts the same host again, and waits likewise.
  void restart();
  /// Stops the host and removes its webhooks, as disabling the plugin does.
  void disable_plugin();
  /// Replaces what the default account may do.
  void grant(std::string_view rules);

  [[nodiscard]] std::string path(std::string_view resource, std::string_view name = {}) const;
  [[nodiscard]] Json get(std::string_view resource, std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names(std::string_view resource) const;
  [[nodiscard]] testing::AssertionResult is_deleted(std::string_view resource, std::string_view name) const;
  static Json manifest(std::string_view kind, std::string_view name, std::string_view spec);

  Json create_play(std::string_view name, std::string_view spec);
  /// With the screenplays "main" and "bye", each of which has the one frame "s/f".
  static Json movie_manifest(std::string_view name, std::string_view operates,
                             std::string_view changes = "{}");
  /// Creates a Movie for Widgets whose entry has this merge patch, and waits until it is Ready.
  void create_movie(std::string_view entry = "{}", std::string_view changes = "{}",
                    std::string_view name = "movie");
  /// Creates or edits one.
  Json apply_widget(std::string_view name, int size = 1);

  /// Waits until the Movie's Ready condition has that reason. It must be true only for "Watching".
  [[nodiscard]] testing::AssertionResult has_reason(std::string_view reason,
                                                    std::string_view movie = "movie") const;
  /// Returns the message of the Movie's Ready condition.
  [[nodiscard]] std::string ready_message(std::string_view movie = "movie") const;
  /// Waits until the Play's status includes the fields of `status`.
  [[nodiscard]] testing::AssertionResult has_status(std::string_view play, std::string_view status) const;
  /// The Job of a frame, once the Play records it.
  [[nodiscard]] Json job(std::string_view play, std::string_view key = "s/f") const;
  /// Does what the Job controller would once the frame's Pod has ended.
  void end_job(std::string_view play, std::string_view key = "s/f", bool success = true);
  /// Ends the one frame of a Movie's Play, and waits for the final phase.
  void finish_play(std::string_view play, bool success = true);

  /// The last parts of the names of an object's Plays, sorted.
  [[nodiscard]] std::vector<std::string> runs(std::string_view object) const;
  /// Waits for that Play of the object, and returns its name.
  [[nodiscard]] std::string play_of(std::string_view object, std::string_view run,
                                    std::string_view movie = "movie") const;
  /// The host's requests in the namespace with that verb and resource, whatever their outcome.
  [[nodiscard]] std::size_t requests(std::string_view verb, std::string_view resource) const;
  /// Waits until the host has run a new Widget's Play to its end, by when it has dealt with all that came
  /// before.
  void await_earlier_work();

  ControlPlane& cluster;
  const std::string ns = cluster.fresh_namespace();
  /// A merge patch for the cluster in the host's kubeconfig.
  Json connection = Json::object();
  std::optional<Host> host;

 private:
  /// The Play that a dry run with this spec returns, or the refusal.
  std::string probe(std::string_view spec);
  void await_webhook();
  /// Play names by their last part.
  [[nodiscard]] std::multimap<std::string, std::string> plays_of(std::string_view object) const;

  int sentinels_ = 0;
};

}  // namespace davit::test
