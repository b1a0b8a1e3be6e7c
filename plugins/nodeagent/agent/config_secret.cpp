#include "nodeagent/agent/config_secret.hpp"

namespace nodeagent {

ConfigSecret::ConfigSecret(davit::Setup& setup, const Settings& settings) : settings_(settings) {
  if (settings.overrides.secret_name.empty() || settings.runs(Job::SecretName)) {
    setup.allow_in(secret_namespace, davit::kinds::secret, {"get", "list", "watch"});
    group_ = setup.watch_at_run_time();
  } else {
    cache_ =
        setup.watch(davit::kinds::secret, {.ns = secret_namespace, .fields = "metadata.name=" + key().name});
  }
}

void ConfigSecret::start(davit::Context& ctx) const {
  if (group_) ctx.set_field_selector(*group_, "metadata.name=" + key().name);
}

void ConfigSecret::triggers(davit::ControllerSetup& controller, const davit::Filter& filter) const {
  if (cache_) {
    controller.reconciles(*cache_, filter);
  } else {
    controller.watches(
        *group_, [](const davit::Context&, const davit::Object& secret) { return std::vector{secret.key()}; },
        filter);
  }
}

std::optional<davit::Object> ConfigSecret::get(davit::Context& ctx) const {
  if (cache_) return ctx.get(*cache_, key());
  const davit::Source source{"v1", "Secret", std::string(secret_namespace)};
  ctx.keep_watching(*group_, {source});
  const davit::Watched watched = ctx.watched(*group_, source);
  if (watched.cache) return ctx.get(*watched.cache, key());
  if (watched.problem->code() == Code::NotSynced) return std::nullopt;
  throw watched.problem->within(concat("cannot watch the Secret ", key().to_string()));
}

bool has_new_config(const davit::Object& before, const davit::Object& after) {
  return before["data"][config_key] != after["data"][config_key];
}

}  // namespace nodeagent
