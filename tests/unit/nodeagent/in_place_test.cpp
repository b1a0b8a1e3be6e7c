#include "helpers.hpp"
#include "nodeagent/in_place/changes.hpp"
#include "nodeagent/in_place/journal.hpp"
#include "nodeagent/in_place/os_update.hpp"

#include <davit/patch.hpp>

namespace nodeagent {
namespace {

/// `patch` may have `spec`, which is merged into spec.inPlaceUpdates, and `kubelet`, into the kubelet's
/// config.
InPlaceConfig in_place_config(std::string_view patch) {
  const Json both = davit::apply_merge_patch(yaml(R"(
      spec: {kubelet: 1.33.1, credentialsRotation: {serviceAccountKey: {lastInitiationTime: "2026-01-01T00:00:00Z"}}}
      kubelet: {kubeReserved: {cpu: 80m}, evictionHard: {memory.available: 100Mi}})"),
                                             yaml(patch));
  return {read_in_place_spec({{"spec", {{"inPlaceUpdates", both["spec"]}}}}).value(), both["kubelet"]};
}

TEST(InPlaceChanges, OnlySomeNeedADrain) {
  using enum Task;
  for (const auto& [patch, tasks] : std::vector<std::pair<std::string, std::set<Task>>>{
           {"spec: {kubelet: v1.33.9}", {}},
           {"spec: {credentialsRotation: null}", {}},
           {"spec: {credentialsRotation: {serviceAccountKey: {lastInitiationTime: "
            "'2026-01-01T01:00:00+01:00'}}}",
            {}},
           {"kubelet: {cpuManagerPolicy: none, maxPods: 9, evictionHard: {pid.available: 1}, evictionSoft: "
            "{a: b}}",
            {}},
           {"spec: {kubelet: 1.34.1}", {CheckKubelet}},
           {"spec: {kubelet: 2.33.1}", {CheckKubelet}},
           {"kubelet: {kubeReserved: null}", {CheckKubelet}},
           {"kubelet: {kubeReserved: {pid: 20k}}", {CheckKubelet}},
           {"kubelet: {evictionHard: {nodefs.inodesFree: 5%}}", {CheckKubelet}},
           {"kubelet: {cpuManagerPolicy: static}", {ResetCpuManager, CheckKubelet}},
           {"spec: {credentialsRotation: {serviceAccountKey: {lastInitiationTime: '2027-01-01T00:00:00Z'}}}",
            {SyncTokens}},
           {"spec: {credentialsRotation: {certificateAuthorities: {lastInitiationTime: "
            "'2027-01-01T00:00:00Z'}}}",
            {RenewCertificate, BootstrapKubelet}}}) {
    std::set<Task> found = tasks_for(in_place_config("{}"), in_place_config(patch));
    EXPECT_EQ(found.erase(ApplyConfig), tasks.empty() ? 0 : 1) << patch;
    EXPECT_EQ(found, tasks) << patch;
  }
}

TEST(InPlaceChanges, AnInvalidFieldIsNamed) {
  for (const auto& [patch, cause] :
       Cases{{"spec: {kubelet: latest}", "spec.inPlaceUpdates.kubelet: must be a version"},
             {"spec: {operatingSystemVersion: 1592.4}", "operatingSystemVersion"},
             {"spec: {credentialsRotation: {serviceAccountKey: {lastInitiationTime: today}}}",
              "lastInitiationTime"}})
    EXPECT_THAT([&] { in_place_config(patch); }, fails(Code::Invalid, cause)) << patch;
}

TEST(OsVersion, IsTheFirstDottedNumberOfThePrettyName) {
  for (const auto& [text, version] :
       Cases{{"VERSION=1.2\nPRETTY_NAME=\"Garden Linux 1592.4\"\n", "1592.4"},
             {"PRETTY_NAME='Ubuntu 22.04.3 LTS'\r\n", "22.04.3"},
             {"PRETTY_NAME=\"Linux 15 SP5. Build 7.1.\"", "7.1"},
             {"#PRETTY_NAME=1.0\nPRETTY_NAME=\"Debian GNU/Linux 12 (bookworm)\"", ""},
             {"", ""}})
    EXPECT_EQ(os_version_in(text), version) << text;
  Random random;
  for (int round = 0; round < 2000; ++round) {
    const std::string version =
        os_version_in("PRETTY_NAME=" + random.text({"1", "20", ".", ".", " ", "a", "\""}, 8));
    EXPECT_TRUE(version.empty() || parse_version(version).value().numbers.size() > 1) << version;
  }
}

TEST(OsVersion, MatchesWithoutTheSuffixAndTheOmittedParts) {
  for (const std::string_view wanted : {"22", "22.4", "22.04.0", "22.4-abc", "22.4+1.2", "22.4~rc1"})
    EXPECT_TRUE(is_os_version("22.04", wanted)) << wanted;
  for (const std::string_view wanted : {"2", "22.40", "22.4.1", "23"})
    EXPECT_FALSE(is_os_version("22.04", wanted)) << wanted;
}

TEST(OsUpdate, ItsPhaseFollowsFromTheRecordTheBootAndTheNode) {
  using enum OsUpdate::Phase;
  using Phase = std::optional<OsUpdate::Phase>;
  const auto phase_after = [](Phase recorded, const OsFacts& facts) -> Phase {
    const auto update = review_os_update(
        recorded ? std::optional(OsUpdate{"2.0", *recorded, "first", "1.0"}) : std::nullopt, facts);
    return update ? Phase(update->phase) : std::nullopt;
  };
  EXPECT_EQ(phase_after({}, {"2.0", "2.0", "first"}), std::nullopt);
  EXPECT_EQ(phase_after({}, {"2.0", "1.0", "first"}), Pending);
  EXPECT_EQ(phase_after({}, {"2.0", "1.0", "first", true, true}), Failed);
  EXPECT_EQ(phase_after(Pending, {"2.0", "1.0", "second", true, true}), Pending);
  EXPECT_EQ(phase_after(Running, {"2.0", "1.0", "first", true}), Running);
  for (const auto phase : {Pending, Running, Failed})
    EXPECT_EQ(phase_after(phase, {"2.0", "2.0", "first", true}), phase);
  EXPECT_EQ(phase_after(Failed, {"1.0", "2.0", "first"}), Pending);
  for (const char* wanted : {"1.0", ""})
    EXPECT_EQ(phase_after(AwaitingReboot, {wanted, "1.0", "first"}), AwaitingReboot);
  EXPECT_EQ(phase_after(AwaitingReboot, {"2.0", "1.0", "first", true}), AwaitingReboot);
  EXPECT_EQ(phase_after(AwaitingReboot, {"2.0", "2.0", "first", true}), AwaitingReboot);
  for (const auto phase : {Running, AwaitingReboot}) {
    EXPECT_EQ(phase_after(phase, {"2.0", "2.0", "second", true}), std::nullopt);
    EXPECT_EQ(phase_after(phase, {"2.0", "1.0", "second", true}), Failed);
  }
  EXPECT_EQ(phase_after(Failed, {"2.0", "1.0", "third", true, true}), Failed);
  EXPECT_EQ(phase_after(Failed, {"2.0", "1.0", "first", false, true}), Pending);
  EXPECT_EQ(phase_after(Failed, {"3.0", "1.0", "first", false, true}), Pending);
  EXPECT_EQ(phase_after(Failed, {"1.0", "1.0", "first", false, true}), std::nullopt);
}

TEST(InPlaceJournal, KeepsItsFormatAndRejectsDamage) {
  const std::string text =
      R"({"kubeletBootstrap":"check","os":{"bootID":"b","bootedVersion":"1.0",)"
      R"("failure":"f","phase":"awaitingReboot","version":"2.0"},)"
      R"("pods":["u"],"revision":"r","tasks":["applyConfig","resetCPUManager","checkKubelet","syncTokens","renewCertificate",)"
      R"("bootstrapKubelet"],"version":1})"
      "\n";
  using enum Task;
  const InPlaceJournal journal{
      "r",
      {ApplyConfig, ResetCpuManager, CheckKubelet, SyncTokens, RenewCertificate, BootstrapKubelet},
      OsUpdate{"2.0", OsUpdate::Phase::AwaitingReboot, "b", "1.0", "f"},
      BootstrapPhase::Check,
      std::set<std::string>{"u"}};
  EXPECT_EQ(write_in_place_journal(journal), text);
  EXPECT_EQ(read_in_place_journal(text), journal);
  const InPlaceJournal no_pods{.pods = std::set<std::string>()};
  EXPECT_EQ(read_in_place_journal(write_in_place_journal(no_pods)), no_pods);
  check_damaged_copies(text, [](const std::string& damaged) { read_in_place_journal(damaged); });
}

}  // namespace
}  // namespace nodeagent
