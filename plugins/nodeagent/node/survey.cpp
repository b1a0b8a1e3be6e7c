#include "nodeagent/node/survey.hpp"

#include "nodeagent/base/command.hpp"
#include "nodeagent/config/containerd.hpp"

#include <davit/base64.hpp>

namespace nodeagent {
namespace {

std::optional<std::string> edited_containerd_config(Site& site, const Containerd& wanted) {
  const auto ask = [&](std::vector<std::string> words) {
    words.insert(words.begin(), site.settings.containerd_command);
    return output_of(site.ctx, std::move(words), site.settings.containerd_in_root ? site.root.fd() : -1);
  };
  try {
    std::string text = site.root.read(paths::containerd_config, max_settings_bytes).value_or("");
    const bool is_new = davit::trim(text).empty();
    if (is_new) text = ask({"config", "default"});
    auto edited = edit_containerd_config(text, wanted, [&] { return ask({"--version"}); });
    return is_new ? edited.value_or(text) : edited;
  } catch (const Error& error) {
    throw error.within(paths::containerd_config);
  }
}

}  // namespace

void read_secrets(davit::Context& ctx, Config& config) {
  // Files from one Secret, such as a key and its certificate, come from one version of it.
  std::map<std::string, std::optional<davit::Object>> secrets;
  for (auto& [path, file] : config.files) {
    if (!file.secret) continue;
    const auto& [name, key] = *file.secret;
    if (!secrets.contains(name))
      secrets[name] = ctx.fetch(davit::kinds::secret, {std::string(secret_namespace), name});
    const std::optional<davit::Object>& secret = secrets[name];
    if (!secret || !(*secret)["data"].contains(key)) {
      throw Error(Code::Failed, concat(quote(path), ": the Secret ", name,
                                       secret ? " has no key " + quote(key) : " does not exist"));
    }
    file.bytes = davit::decode_base64((*secret)["data"][key].as_string());
  }
}

Survey survey_node(Site& site, const Journal& journal, const Config& config) {
  const Ledger& ledger = journal.ledger;
  const bool checks_drift = site.settings.policy.drift != Drift::Off;
  Survey survey{.has_node = site.node.has_value()};
  const auto look_at = [&](std::string_view path, bool with_hash) {
    if (const auto [entry, added] = survey.files.try_emplace(std::string(path)); added)
      entry->second = site.root.inspect(path, with_hash);
  };
  const auto ask_about = [&](const std::string& unit) {
    if (const auto [entry, added] = survey.units.try_emplace(unit); added)
      entry->second = site.systemd.state_of(unit);
  };

  for (const auto& [path, file] : config.files)
    look_at(path, ledger.files.contains(path) && (checks_drift || !file.image));
  for (const auto& [path, record] : ledger.files) look_at(path, false);
  for (const std::string_view path : paths::bootstrap) look_at(path, false);

  for (const auto& [unit, record] : ledger.units) {
    if (checks_drift || !config.units.contains(unit)) ask_about(unit);
  }
  for (const auto& [unit, job] : journal.jobs) ask_about(unit);

  if (config.containerd && (checks_drift || config.containerd->fingerprint != ledger.containerd)) {
    look_at(paths::containerd_config, true);
    survey.containerd_config = edited_containerd_config(site, *config.containerd);
  }
  return survey;
}

}  // namespace nodeagent
