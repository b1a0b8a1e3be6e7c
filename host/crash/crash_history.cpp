#include "crash/crash_history.hpp"

#include "os/file.hpp"
#include "telemetry/log.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <optional>
#include <utility>

namespace davit::crash {
namespace {

using Crash = CrashHistory::Crash;

constexpr std::size_t max_crashes = 256;

std::optional<Crash> read_line(std::string_view line) {
  try {
    const Json fields = Json::parse(line);
    const auto text = [&](std::string_view name) { return std::string(fields[name].as_string()); };
    if (fields["format"] != "1") return std::nullopt;
    return Crash{parse_time(text("time")),
                 {text("fingerprint"), text("controller"), {text("namespace"), text("name"), text("part")}},
                 text("objectVersion")};
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string to_line(const Crash& crash) {
  const auto& [fingerprint, controller, key] = crash.crash_key;
  return Json{{"format", "1"},
              {"time", format_micro_time(crash.time)},
              {"fingerprint", fingerprint},
              {"controller", controller},
              {"namespace", key.ns},
              {"name", key.name},
              {"part", key.part},
              {"objectVersion", crash.object_version}}
      .dump();
}

bool calls_for_quarantine(const std::vector<Crash>& crashes, std::string_view fingerprint) {
  std::vector<Time> times;
  for (const Crash& crash : crashes) {
    if (crash.crash_key.fingerprint == fingerprint) times.push_back(crash.time);
  }
  constexpr std::size_t count = CrashHistory::crashes_to_quarantine_plugin;
  // Only the latest crashes matter, because a quarantined plugin adds no more.
  return times.size() >= count &&
         times.back() - times[times.size() - count] <= CrashHistory::quarantine_window;
}

}  // namespace

CrashHistory::CrashHistory(std::string file) : file_(std::move(file)) {
  if (::access(file_.c_str(), F_OK) != 0) return;
  try {
    const std::string text = os::read_file(file_);
    for (const std::string_view line : split(text, '\n')) {
      if (auto crash = read_line(line)) crashes_.push_back(std::move(*crash));
    }
  } catch (const Error& error) {
    log::warning("cannot read the crash history", {{"error", error.what()}});
  }
  change([](Crashes& crashes) {
    if (crashes.size() <= max_crashes) return false;
    crashes.erase(crashes.begin(), crashes.end() - max_crashes);
    return true;
  });
}

std::vector<Crash> CrashHistory::crashes_of(std::string_view fingerprint) const {
  const std::scoped_lock lock(mutex_);
  Crashes found = crashes_;
  std::erase_if(found, [&](const Crash& crash) { return crash.crash_key.fingerprint != fingerprint; });
  return found;
}

bool CrashHistory::is_quarantined(std::string_view fingerprint) const {
  const std::scoped_lock lock(mutex_);
  return calls_for_quarantine(crashes_, fingerprint);
}

bool CrashHistory::is_key_quarantined(const CrashKey& crash_key, std::string_view object_version) const {
  Crashes own = crashes_of(crash_key.fingerprint);
  std::erase_if(own, [&](const Crash& crash) { return crash.crash_key != crash_key; });
  return own.size() >= crashes_to_quarantine_key && own.back().object_version == object_version;
}

void CrashHistory::clear_key(const CrashKey& crash_key) {
  change([&](Crashes& crashes) {
    const bool listed = std::ranges::count(crashes, crash_key, &Crash::crash_key) > 0;
    for (Crash& crash : crashes) {
      if (crash.crash_key == crash_key) crash = {crash.time, {crash_key.fingerprint}};
    }
    return listed;
  });
}

void CrashHistory::lift_quarantine(std::string_view fingerprint) {
  change([&](Crashes& crashes) {
    while (calls_for_quarantine(crashes, fingerprint)) {
      crashes.erase(std::ranges::find_if(
          crashes, [&](const Crash& crash) { return crash.crash_key.fingerprint == fingerprint; }));
    }
    return true;
  });
}

void CrashHistory::keep_only(const std::set<std::string>& fingerprints) {
  change([&](Crashes& crashes) {
    return std::erase_if(crashes, [&](const Crash& crash) {
             return !fingerprints.contains(crash.crash_key.fingerprint);
           }) > 0;
  });
}

void CrashHistory::change(const std::function<bool(Crashes&)>& edit) {
  const std::scoped_lock lock(mutex_);
  const bool changed = edit(crashes_);
  empty_ = crashes_.empty();
  if (!changed) return;

  const std::string draft = file_ + ".new";
  std::ofstream out(draft);
  for (const Crash& crash : crashes_) out << to_line(crash) << '\n';
  out.close();
  if (!out || std::rename(draft.c_str(), file_.c_str()) != 0)
    log::warning("cannot write the crash history", {{"file", file_}});
}

}  // namespace davit::crash
