#include "cli/command_line.hpp"

#include "bridge/catalog.hpp"
#include "bridge/convert.hpp"
#include "bridge/tables.hpp"
#include "cli/admin_client.hpp"
#include "cli/chart_values.hpp"
#include "cli/check.hpp"
#include "cli/completion.hpp"
#include "cli/describe.hpp"
#include "cli/manifests.hpp"
#include "cli/new_project.hpp"
#include "gen/command.hpp"
#include "manager/manager.hpp"
#include "manager/reloader.hpp"
#include "os/terminal.hpp"
#include "plan/command.hpp"
#include "plan/report_text.hpp"
#include "telemetry/redaction.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <optional>

namespace davit::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

struct Arguments {
  std::optional<std::string> config;
  gen::GenOptions gen;
  manager::RunOptions run;
  plan::PlanOptions plan;
  std::string plan_output;
  ManifestOptions manifests;
  ChartValuesOptions values;
  AdminClientOptions admin;
  bool check_status = false;
  std::string object;
  std::string ns = "default";
  std::string plugin;
  std::string copy_to;
  std::string language = "cpp";
  std::string shell;
  std::vector<std::string> words;
  /// A command sets this if it has a result other than success or an exception.
  int exit_status = 0;

  [[nodiscard]] std::string config_file() const { return config.value_or("config.yaml"); }
  /// Some commands work without a config, so for them the default file need not exist.
  [[nodiscard]] bool has_config() const { return config || CLI::ExistingFile(config_file()).empty(); }
  [[nodiscard]] AdminClientOptions admin_options() const {
    return {admin.address, has_config() ? config_file() : "", admin.output};
  }
};

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(Code::Failed, "cannot write to standard output");
  }
}

std::string version_text() {
  return concat("davit ", bridge::view(bridge::host_table.version), " (ABI ", DAVIT_ABI_MAJOR, ".",
                DAVIT_ABI_MINOR, ")\n");
}

std::string manifests_text(const Arguments& arguments) {
  const std::vector<std::string>& only = arguments.manifests.only;
  const auto& [names, image, secret] = arguments.values;
  const bool wants_values = std::ranges::count(only, "values") > 0;
  if (wants_values && only.size() > 1)
    throw Error(Code::Invalid, "--only values prints Helm values and not objects, so it takes no other part");
  if (!wants_values && !(names.empty() && image.empty() && secret.empty()))
    throw Error(Code::Invalid, "--plugin, --image and --secret need --only values");
  const manager::PluginSet enabled = manager::PluginSet::load(arguments.config_file());
  return wants_values ? render_chart_values(enabled, arguments.values)
                      : render_manifests(enabled.declarations(), arguments.manifests);
}

int print_plan(const Arguments& arguments) {
  const std::optional<plan::Report> report = plan::run_plan(arguments.config_file(), arguments.plan);
  if (!report) return 0;
  print(telemetry::redacted(arguments.plan_output == "json"
                                ? report->to_json().dump() + '\n'
                                : plan::render_text(*report, os::wants_colour())));
  return report->exit_status();
}

std::string plugins(const Arguments& arguments) {
  const manager::PluginSet enabled =
      arguments.has_config() ? manager::PluginSet::load(arguments.config_file()) : manager::PluginSet();
  if (!arguments.copy_to.empty()) {
    return concat("copied to ",
                  bridge::Catalog(enabled.config.plugin_path).copy(arguments.plugin, arguments.copy_to),
                  "\n");
  }
  return arguments.plugin.empty() ? list_plugins(enabled) : describe_plugin(enabled, arguments.plugin);
}

// Returns the schema of a plugin's settings as JSON, or that of the config file if no plugin is named.
std::string schema_text(const std::string& plugin) {
  return (plugin.empty() ? config::host_schema() : bridge::Catalog({}).load(plugin, {}).config_schema())
      .dump();
}

std::vector<CommandSyntax> syntax_of(const CLI::App& app) {
  std::vector<CommandSyntax> commands;
  for (const CLI::App* const command : app.get_subcommands({})) {
    if (command->get_group().empty()) continue;
    CommandSyntax& syntax = commands.emplace_back(CommandSyntax{command->get_name()});
    for (const CLI::Option* const option : command->get_options()) {
      OptionSyntax& described = syntax.options.emplace_back();
      for (const std::string& name : option->get_lnames()) described.names.push_back("--" + name);
      for (const std::string& name : option->get_snames()) described.names.push_back("-" + name);
      if (option->get_type_size() > 0 && option->get_items_expected_max() > 0)
        described.value = option->get_type_name();
    }
  }
  return commands;
}

void add_cluster_flags(CLI::App& command, std::string& kubeconfig, std::string& context) {
  command.add_option("--kubeconfig", kubeconfig, "The kubeconfig to use, instead of cluster.kubeconfig")
      ->type_name("FILE");
  command.add_option("--context", context, "The kubeconfig context to use, instead of the current one")
      ->type_name("NAME");
}

CLI::Option* add_admin_flag(CLI::App& command, std::string& address) {
  return command
      .add_option("--admin-listen", address, "The address for probes and metrics, instead of admin.listen")
      ->type_name("HOST:PORT");
}

void add_plan_flags(CLI::App& command, Arguments& arguments) {
  plan::PlanOptions& options = arguments.plan;
  add_cluster_flags(command, options.kubeconfig, options.context);
  command
      .add_option("--namespace,-n", options.ns, "Plan only this namespace, and put the objects of -f in it")
      ->type_name("NAME");
  command
      .add_option("--default-namespace", options.default_namespace,
                  "The namespace of the objects of -f that have none, instead of the context's")
      ->type_name("NAME")
      ->excludes("--namespace");
  command.add_option("--plugin", options.plugins, "Plan only this plugin; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  CLI::Option* const files =
      command
          .add_option(
              "--filename,-f", options.files,
              "Plan as if this file, directory or standard input (-) had been applied; may be repeated")
          ->type_name("FILE")
          ->allow_extra_args(false);
  CLI::Option* const settle = command
                                  .add_option("--settle", options.settle,
                                              "Report only the writes that are still wanted after this long "
                                              "(default: 0s, or 30s with --watch)")
                                  ->type_name("DURATION");
  CLI::Option* const watch =
      command.add_flag("--watch", options.watch, "Stay up, log each pending write, and serve metrics");
  command.add_flag("--offline", options.offline, "Use only the objects of -f, and no cluster")
      ->needs(files)
      ->excludes(settle, watch);
  add_admin_flag(command, options.admin_listen)->needs(watch);
  command.add_option("--output,-o", arguments.plan_output, "Print this format instead of a diff")
      ->check(CLI::IsMember({"json"}))
      ->excludes(watch);
}

void add_gen_flags(CLI::App& command, gen::GenOptions& options) {
  command.add_option("files", options.files, "Files with the plugin's own CRDs, or with OpenAPI 3 documents")
      ->type_name("FILE");
  command
      .add_option("--foreign", options.foreign_files,
                  "A file with CRDs that the plugin does not install; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command.add_option("--settings", options.settings_file, "The schema of the plugin's settings")
      ->type_name("FILE");
  command.add_option("--cpp-namespace", options.scope, "The namespace of the structs (default: api)")
      ->type_name("NAME");
  command.add_option("--output-file", options.output_file, "Write this file instead of printing")
      ->type_name("FILE");
  // Only scripts/generate-schemas uses this flag.
  command.add_option("--sdk-package", options.sdk_package)->group("");
}

void add_values_flags(CLI::App& command, ChartValuesOptions& options) {
  command.add_option("--plugin", options.plugins, "Print the values of only this plugin; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_option("--image", options.image, "For the values, the image that holds the plugin")
      ->type_name("IMAGE");
  command
      .add_option("--secret", options.secret,
                  "For the values, the Secret that holds the plugin's secret settings")
      ->type_name("NAME");
}

void add_commands(CLI::App& app, Arguments& arguments) {
  const auto command = [&](const std::string& name, const std::string& help, std::function<void()> action) {
    CLI::App* const added = app.add_subcommand(name, help)->callback(std::move(action));
    added->add_option("--config", arguments.config, "The config file (default: config.yaml)")
        ->type_name("FILE");
    return added;
  };

  CLI::App* const run = command("run", "Run the enabled plugins",
                                [&] { manager::run_manager(arguments.config_file(), arguments.run); });
  add_cluster_flags(*run, arguments.run.kubeconfig, arguments.run.context);
  add_admin_flag(*run, arguments.run.admin_listen);

  add_plan_flags(*command("plan", "Print what the enabled plugins would write, and change nothing",
                          [&] { arguments.exit_status = print_plan(arguments); }),
                 arguments);

  command("check", "Validate the config and load each enabled plugin, with no cluster",
          [&] { print(check_config(arguments.config_file())); });

  CLI::App* const listing =
      command("plugins", "List the plugins found, or describe one", [&] { print(plugins(arguments)); });
  CLI::Option* const name =
      listing->add_option("name", arguments.plugin, "The plugin to describe")->type_name("NAME");
  listing
      ->add_option("--copy-to", arguments.copy_to,
                   "Copy the plugin into this directory instead, for images that have no cp")
      ->type_name("DIR")
      ->needs(name);

  CLI::App* const manifests =
      command("manifests", "Print the CRDs, RBAC and webhook configurations that the config needs",
              [&] { print(manifests_text(arguments)); });
  add_values_flags(*manifests, arguments.values);
  CLI::Option* const only =
      manifests
          ->add_option(
              "--only", arguments.manifests.only,
              "Print only these parts, separated by commas, or instead the values for davit's Helm chart")
          ->delimiter(',')
          ->check(CLI::IsMember({"crds", "rbac", "values", "webhooks"}));
  manifests
      ->add_flag("--read-only", arguments.manifests.read_only,
                 "Print instead a ServiceAccount with the RBAC rules that `davit plan` needs")
      ->excludes(only);
  manifests
      ->add_option("--namespace,-n", arguments.manifests.ns,
                   "The host's own namespace (default: admission.service.namespace)")
      ->type_name("NAME");

  CLI::App* const status = command("status", "Show what a running host is doing", [&] {
    status_command(arguments.admin_options(), arguments.check_status, print);
  });
  status->add_flag("--check", arguments.check_status, "Exit with status 1 if anything is blocked");
  CLI::App* const why = command("why", "Show an object's recent reconciles, and when the next is due", [&] {
    print(why_command(arguments.admin_options(), arguments.object, arguments.ns));
  });
  why->add_option("object", arguments.object, "The object, as kubectl names it")
      ->type_name("KIND/NAME")
      ->required();
  why->add_option("--namespace,-n", arguments.ns, "The object's namespace (default: default)")
      ->type_name("NAME");
  for (CLI::App* const admin_options : {status, why}) {
    admin_options
        ->add_option("--address", arguments.admin.address,
                     "The host's admin address, instead of admin.listen")
        ->type_name("HOST:PORT");
    admin_options->add_option("--output,-o", arguments.admin.output, "Print this format instead of tables")
        ->check(CLI::IsMember({"json"}));
  }

  CLI::App* const creating = command("new", "Write the project of a new plugin into ./NAME",
                                     [&] { print(write_project(arguments.plugin, arguments.language)); });
  creating->add_option("name", arguments.plugin, "The plugin's name")->type_name("NAME")->required();
  creating->add_option("--lang", arguments.language, "The plugin's language (default: cpp)")
      ->check(CLI::IsMember({"cpp", "c"}));

  add_gen_flags(*command("gen", "Print C++ structs for CRDs, OpenAPI documents and a plugin's settings",
                         [&] { print(gen::run_gen(arguments.gen)); }),
                arguments.gen);

  command("completion", "Print the script that completes these commands in a shell",
          [&] { print(completion_script(arguments.shell)); })
      ->add_option("shell", arguments.shell, "The shell")
      ->check(CLI::IsMember({"bash", "fish", "zsh"}))
      ->required();

  // Only the project's scripts and the host itself run these three commands, so the help does not list them.
  command("schema", "", [&] { print(schema_text(arguments.plugin)); })
      ->group("")
      ->add_option("name", arguments.plugin);
  command("complete", "", [&] { print(complete(syntax_of(app), arguments.words)); })
      ->group("")
      ->add_option("words", arguments.words);
  command("try", "", [&] { print(manager::try_config(arguments.config_file())); })->group("");

  command("version", "Print the versions of the host and the ABI", [] { print(version_text()); });
}

int print_error(std::string_view message, int status) {
  static_cast<void>(std::fputs(concat("davit: ", message, "\n").c_str(), stderr));
  return status;
}

int dispatch(int argc, const char* const* argv) {
  CLI::App app("Runs Kubernetes controllers, loaded as plugins, in one process.", "davit");
  Arguments arguments;
  add_commands(app, arguments);
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
    return app.get_subcommands().empty() ? print_error("name a command\n\n" + app.help(), exit_usage)
                                         : arguments.exit_status;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  } catch (const Error& error) {
    return print_error(error.what(), error.code() == Code::Invalid ? exit_usage : exit_failure);
  }
}

}  // namespace

int run_command_line(int argc, const char* const* argv) noexcept {
  try {
    return dispatch(argc, argv);
  } catch (const std::exception& error) {
    return print_error(error.what(), exit_failure);
  }
}

}  // namespace davit::cli
