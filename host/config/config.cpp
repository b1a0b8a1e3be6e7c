#include "config/config.hpp"

#include "config/node.hpp"
#include "config/schema.hpp"
#include "config/schema_validator.hpp"
#include "os/file.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/selector.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <utility>

namespace davit::config {
namespace {

Node read_document(const std::string& file) {
  std::string text;
  try {
    text = os::read_file(file, max_yaml_size);
  } catch (const Error& error) {
    throw Error(Code::Invalid, error.what());
  }
  std::vector<Node> documents = parse_yaml(text, file);
  if (documents.size() > 1) {
    throw Error(Code::Invalid,
                concat(file, ":", documents[1].line, ": expected one document, found a second"));
  }
  return documents.empty() ? Node{.line = 1} : std::move(documents.front());
}

// Removes each plugin's `config`, whose scalars cannot be typed until the plugin's schema is known.
Node without_plugin_settings(Node root) {
  for (Node::Entry& section : root.entries) {
    if (section.key != "plugins") continue;
    for (Node::Entry& plugin : section.value.entries) {
      std::erase_if(plugin.value.entries, [](const Node::Entry& entry) { return entry.key == "config"; });
    }
  }
  return root;
}

std::vector<std::string> distinct_strings(const Json& list) {
  std::vector<std::string> strings;
  for (const Json& item : list.items()) {
    if (item.is_string() && std::ranges::find(strings, item.as_string()) == strings.end()) {
      strings.emplace_back(item.as_string());
    }
  }
  return strings;
}

std::optional<LeaseName> lease_named(const Json& lease) {
  if (lease.is_null()) return std::nullopt;
  return LeaseName{std::string(lease["namespace"].as_string()), std::string(lease["name"].as_string())};
}

log::Level level_named(const Json& name) {
  if (name == "debug") return log::Level::Debug;
  if (name == "warning") return log::Level::Warning;
  return name == "error" ? log::Level::Error : log::Level::Info;
}

Json restart_only_settings(const Json& values, const std::string& prefix) {
  Json fixed = Json::object();
  for (const auto& [name, value] : values.members()) {
    const std::string key = prefix + name;
    if (key == "plugins" || key == "pluginPath" || key == "log.level") continue;
    const Json below = value.is_object() ? restart_only_settings(value, key + ".") : Json{{key, value}};
    for (const auto& [full_key, setting] : below.members()) fixed.set(full_key, setting);
  }
  return fixed;
}

Config host_settings(const Json& values) {
  const auto text = [](const Json& value) { return std::string(value.as_string()); };
  const auto duration = [](const Json& value) { return parse_duration(value.as_string()); };
  const Json& cluster = values["cluster"];
  const Json& max_writes = cluster["maxWritesInFlight"];
  const Json& election = values["leaderElection"];
  const Json& admission = values["admission"];
  const std::string_view url = admission["url"].as_string();
  return {
      .name = text(values["name"]),
      .release = text(values[values["release"].as_string().empty() ? "name" : "release"]),
      .cluster = {.kubeconfig = text(cluster["kubeconfig"]),
                  .namespaces = distinct_strings(cluster["namespaces"]),
                  .namespace_selector = std::string(trim(cluster["namespaceSelector"].as_string())),
                  .install_crds = cluster["installCRDs"].as_bool(),
                  .owned_by_roles = cluster["ownedByRoles"].as_bool(),
                  .max_writes_in_flight =
                      max_writes.is_null() ? std::nullopt : std::optional<std::size_t>(max_writes.as_int())},
      .leader_election = {.enabled = election["enabled"].as_bool(),
                          .lease_duration = duration(election["leaseDuration"]),
                          .renew_deadline = duration(election["renewDeadline"]),
                          .retry_period = duration(election["retryPeriod"])},
      .admission = {.listen = parse_listen(admission["listen"].as_string()),
                    .url = std::string(url.substr(0, url.find_last_not_of('/') + 1)),
                    .service_namespace = text(admission["service"]["namespace"]),
                    .service_name = text(admission["service"]["name"]),
                    .register_webhooks = admission["register"].as_bool(),
                    .cert_dir = text(admission["certDir"]),
                    .shutdown_delay = duration(admission["shutdownDelay"])},
      .admin = parse_listen(values["admin"]["listen"].as_string()),
      .details_for_anyone = values["admin"]["detailsFor"] == "anyone",
      .history = static_cast<std::size_t>(values["admin"]["history"].as_int()),
      .log_level = level_named(values["log"]["level"]),
      .log_format = values["log"]["format"] == "json" ? log::Format::Json : log::Format::Text,
      .tracing_endpoint = text(values["tracing"]["endpoint"]),
      .shutdown_timeout = duration(values["shutdownTimeout"]),
      .state_dir = text(values["stateDir"]),
      .termination_log = text(values["terminationLog"]),
      .plugin_path = distinct_strings(values["pluginPath"]),
      .fixed = restart_only_settings(values, ""),
  };
}

// Applies the API server's rule for a webhook's URL: it is https, has a host, and has no user, query or
// fragment.
bool is_webhook_url(std::string_view url) {
  constexpr std::string_view scheme = "https://";
  const auto forbidden = [](char c) { return c <= ' ' || c > '~' || c == '?' || c == '#'; };
  if (!url.starts_with(scheme) || std::ranges::any_of(url, forbidden)) return false;
  url.remove_prefix(scheme.size());
  const std::string_view authority = url.substr(0, url.find('/'));
  const bool has_port = !authority.ends_with(']') && authority.find(':') != std::string_view::npos;
  try {
    const Listen address = parse_listen(concat(authority, has_port ? "" : ":443"));
    return !address.host.empty() && address.port != 0;
  } catch (const Error&) {
    return false;
  }
}

// Returns the part of `typed` that `node` sets, with each string as it is written.
Json as_written(const Node& node, const Json& typed) {
  if (node.kind == Node::Kind::Scalar && typed.is_string()) return node.text;
  if (typed.is_array()) {
    Json list = Json::array();
    for (const Node& item : node.items) list.push(as_written(item, typed.item(list.size())));
    return list;
  }
  if (!typed.is_object()) return typed;
  Json object = Json::object();
  for (const auto& [key, line, value] : node.entries) {
    if (value.kind != Node::Kind::Null || typed[key] == Json::object())
      object.set(key, as_written(value, typed[key]));
  }
  return object;
}

class Loader {
 public:
  Loader(const std::string& file, const SchemaSource& schema_of)
      : file_(file),
        schema_of_(schema_of),
        root_(read_document(file)),
        directory_(std::filesystem::canonical(std::filesystem::absolute(file).parent_path())),
        validator_(directory_) {}

  Config load(AbsentSecrets absent) {
    const Json values = validator_.read(without_plugin_settings(root_), host_schema(), "");
    if (values.is_null()) throw failure();

    Config config = host_settings(values);
    check_intervals(config);
    check_namespace_selector(config.cluster);
    if (const auto url = values["admission"]["url"].as_string(); !url.empty() && !is_webhook_url(url)) {
      report("admission.url", "expected https://HOST[:PORT][/PATH], with no user, query or fragment");
    }
    if (const std::string& url = config.tracing_endpoint;
        !url.empty() && !url.starts_with("http://") && !url.starts_with("https://")) {
      report("tracing.endpoint", "expected a URL that starts with http:// or https://");
    }
    std::vector<Plugin> plugins;
    for (const Node::Entry& entry : root_["plugins"].entries) {
      const Json& listed = values["plugins"][entry.key];
      if (listed["enabled"].as_bool()) {
        plugins.push_back(read_plugin(config, entry, listed));
      } else if (const auto lease = lease_named(listed["lease"])) {
        config.leases_of_disabled_plugins.push_back(*lease);
      }
    }
    for (const Problem& secret : validator_.absent_secrets()) {
      if (absent == AbsentSecrets::Fail) validator_.report(secret.line, secret.key, secret.cause);
      config.absent_secrets.push_back(text_of(secret));
    }
    if (!validator_.problems().empty()) throw failure();
    config.directory = directory_;
    config.plugins = std::move(plugins);
    return config;
  }

 private:
  // Reports an error on the line of `key`. If the file lacks that key, the line of its nearest parent is
  // used.
  void report(std::string_view key, std::string cause) {
    const Node* node = &root_;
    int line = root_.line;
    for (const std::string_view name : split(key, '.')) {
      if (const Node::Entry* entry = node->find(name)) line = entry->line;
      node = &(*node)[name];
    }
    validator_.report(line, std::string(key), std::move(cause));
  }

  void check_intervals(const Config& config) {
    const auto& [enabled, lease, deadline, period] = config.leader_election;
    const auto require_longer = [&](std::string_view key, std::chrono::nanoseconds found,
                                    std::string_view than) {
      report(key, concat("expected more than ", than, ", found ", format_duration(found)));
    };
    if (config.shutdown_timeout.count() <= 0)
      require_longer("shutdownTimeout", config.shutdown_timeout, "0s");
    if (period.count() <= 0) {
      require_longer("leaderElection.retryPeriod", period, "0s");
    } else if (deadline <= period || deadline - period <= period / 5) {
      require_longer("leaderElection.renewDeadline", deadline,
                     concat("1.2 times retryPeriod (", format_duration(period), ")"));
    }
    if (lease <= deadline) {
      require_longer("leaderElection.leaseDuration", lease,
                     concat("renewDeadline (", format_duration(deadline), ")"));
    }
  }

  void check_namespace_selector(const Config::Cluster& cluster) {
    constexpr std::string_view key = "cluster.namespaceSelector";
    if (cluster.namespace_selector.empty()) return;
    if (!cluster.namespaces.empty()) report(key, "expected either this or cluster.namespaces, found both");
    try {
      // Webhook configurations need the selector as an object.
      static_cast<void>(Selector::parse(cluster.namespace_selector).to_json());
    } catch (const Error& error) {
      report(key, error.what());
    }
  }

  void check_rbac_rules(const Node& written, const Json& rules, const std::string& key) {
    for (std::size_t i = 0; i < rules.size(); ++i) {
      const Json& rule = rules.item(i);
      const bool groups = !rule["apiGroups"].empty();
      const bool resources = !rule["resources"].empty();
      const bool whole = rule["nonResourceURLs"].empty()
                             ? groups && resources
                             : !groups && !resources && rule["resourceNames"].empty();
      if (rule.is_object() && !whole) {
        validator_.report(written.items[i].line, concat(key, "[", i, "]"),
                          "expected either apiGroups with resources, or nonResourceURLs");
      }
    }
  }

  Plugin read_plugin(const Config& so_far, const Node::Entry& entry, const Json& listed) {
    const std::string key = child_key("plugins", entry.key);
    Plugin plugin{.name = entry.key,
                  .path = std::string(listed["path"].as_string()),
                  .rbac_rules = listed["rights"],
                  .lease = lease_named(listed["lease"]),
                  .moving_to = std::string(listed["movingTo"].as_string()),
                  .moving_in = listed["movingIn"].as_bool()};
    if (plugin.moving_to == so_far.name || (!plugin.moving_to.empty() && plugin.moving_in)) {
      validator_.report(entry.line, key + ".movingTo", "expected the name of another host, and no movingIn");
    }
    check_rbac_rules(entry.value["rights"], plugin.rbac_rules, key + ".rights");
    try {
      // The name becomes part of a file name and of metric labels.
      if (plugin.name.empty() || !is_label_value(plugin.name)) {
        throw Error(Code::Invalid, "a plugin's name is 1 to 63 letters, digits and inner ._-");
      }
      Json schema = schema_of_(so_far, plugin.name, plugin.path);
      if (schema.is_null()) schema = {{"type", "object"}, {"additionalProperties", false}};
      check_schema(schema);
      const Node absent{.line = entry.line};
      const Node::Entry* settings = entry.value.find("config");
      plugin.settings = validator_.read(settings ? settings->value : absent, schema, key + ".config");
      plugin.written_settings = as_written(entry.value["config"], plugin.settings);
    } catch (const std::exception& error) {
      validator_.report(entry.line, key, error.what());
    }
    return plugin;
  }

  [[nodiscard]] std::string text_of(const Problem& problem) const {
    return concat(file_, ":", problem.line, ": ", problem.key, problem.key.empty() ? "" : ": ",
                  problem.cause);
  }

  [[nodiscard]] Error failure() const {
    std::multimap<int, std::string> by_line;
    for (const Problem& problem : validator_.problems()) by_line.emplace(problem.line, text_of(problem));
    return {Code::Invalid, join(std::views::values(by_line), "\n")};
  }

  const std::string& file_;
  const SchemaSource& schema_of_;
  Node root_;
  const std::string directory_;
  SchemaValidator validator_;
};

}  // namespace

Config load_without_plugins(const std::string& file) {
  return load(file, [](const Config&, const std::string&, const std::string&) {
    return Json{{"type", "object"}, {"additionalProperties", true}};
  });
}

std::vector<std::string> keys_needing_restart(const Config& running, const Config& wanted) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : wanted.fixed.members()) {
    if (running.fixed[key] != value) keys.push_back(key);
  }
  return keys;
}

Config load(const std::string& file, const SchemaSource& schema_of, AbsentSecrets absent) {
  return Loader(file, schema_of).load(absent);
}

}  // namespace davit::config
