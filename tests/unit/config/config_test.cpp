#include "config/config.hpp"

#include "config/schema.hpp"
#include "os/file.hpp"
#include "support/paths.hpp"

#include <davit/testing/checks.hpp>
#include <davit/testing/scratch.hpp>
#include <davit/text.hpp>

namespace davit::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using Pairs = std::initializer_list<std::pair<const char*, const char*>>;

constexpr std::string_view demo_schema = R"(
    type: object
    properties:
      drift: {type: string, enum: ["off", fix], default: fix, description: What to do.}
      release: {type: string, minLength: 2, maxLength: 4}
      workers: {type: integer, minimum: 1, maximum: 100, default: 4}
      ratio: {type: number}
      period: {type: string, format: duration}
      size: {type: string, format: quantity}
      pods: {type: string, format: label-selector}
      rules: {type: string, format: path}
      labels: {type: object, additionalProperties: {type: string}}
      extra: {}
      pool:
        type: object
        properties:
          evict: {type: boolean, default: true}
      hooks:
        type: array
        maxItems: 2
        items:
          type: object
          required: [name]
          properties:
            name: {type: string}
)";

class ConfigFile : public testing::Test {
 protected:
  config::Config load(std::string_view text) {
    return config::load(directory.write("config.yaml", text),
                        [&](const auto&, const std::string& name, const auto&) {
                          if (!schemas.contains(name)) throw Error(Code::Failed, "no such plugin");
                          return schemas[name];
                        });
  }

  Json settings(std::string_view written) {
    return load(concat("version: 1\nplugins: {demo: {config: ", written, "}}")).plugins.at(0).settings;
  }

  // Returns the errors of a config, each without the file's path.
  std::vector<std::string> errors(std::string_view text) {
    const std::string message = refusal([&] { load(text); });
    const std::string prefix = directory.path("config.yaml:");
    std::vector<std::string> lines;
    for (const std::string_view line : split(message, '\n')) {
      EXPECT_THAT(line, StartsWith(prefix));
      lines.emplace_back(line.substr(prefix.size()));
    }
    return lines;
  }

  Scratch directory;
  Json schemas{{"demo", yaml(demo_schema)}, {"bare", nullptr}};
};

TEST_F(ConfigFile, NeedsOnlyAVersion) {
  const config::Config config = load("version: 1");
  EXPECT_EQ(config.name, "davit");
  EXPECT_THAT(config.cluster, FieldsAre("", IsEmpty(), "", true, false, std::nullopt));
  EXPECT_THAT(config.leader_election, FieldsAre(true, 15s, 10s, 2s));
  EXPECT_THAT(config.admin, FieldsAre("", 8080));
  EXPECT_THAT(config.admission, FieldsAre(FieldsAre("", 9443), "", "davit-system", "davit", true, "", 5s));
  EXPECT_EQ(config.log_level, log::Level::Info);
  EXPECT_EQ(config.log_format, log::Format::Text);
  EXPECT_EQ(config.shutdown_timeout, 25s);
  EXPECT_TRUE(config.plugin_path.empty());
  EXPECT_TRUE(config.plugins.empty());
}

TEST_F(ConfigFile, ReadsEveryKeyWithPathsRelativeToTheFile) {
  const config::Config config = load(R"(
      version: 1
      name: no
      cluster: {kubeconfig: ./kube/config, namespaces: [a, 010, a], installCRDs: off, ownedByRoles: on,
                maxWritesInFlight: 2}
      leaderElection: {enabled: false, leaseDuration: 1m, renewDeadline: 1201ms, retryPeriod: 1s}
      admin: {listen: "[::1]:0"}
      admission: {listen: "localhost:1", url: "https://[::1]/hooks/", service: {namespace: a, name: b}, register: no,
                  certDir: tls, shutdownDelay: 0s}
      log: {level: debug, format: json}
      shutdownTimeout: 1.5s
      pluginPath: [/opt/plugins, ../lib]
      plugins:
        bare:
          path: lib/other.so
          rights: [{apiGroups: [""], resources: [pods], verbs: [get]}, {nonResourceURLs: [/version], verbs: [get]}])");
  EXPECT_EQ(config.name, "no");
  EXPECT_THAT(config.cluster,
              FieldsAre(directory.path("kube/config"), ElementsAre("a", "010"), "", false, true, 2));
  EXPECT_THAT(config.leader_election, FieldsAre(false, 60s, 1201ms, 1s));
  EXPECT_THAT(config.admin, FieldsAre("::1", 0));
  EXPECT_THAT(config.admission, FieldsAre(FieldsAre("localhost", 1), "https://[::1]/hooks", "a", "b", false,
                                          directory.path("tls"), 0s));
  EXPECT_EQ(config.log_level, log::Level::Debug);
  EXPECT_EQ(config.log_format, log::Format::Json);
  EXPECT_EQ(config.shutdown_timeout, 1500ms);
  EXPECT_THAT(config.plugin_path, ElementsAre("/opt/plugins", directory.path("../lib")));
  const Json rights = yaml(
      "[{apiGroups: [''], resources: [pods], verbs: [get]}, {nonResourceURLs: [/version], verbs: [get]}]");
  EXPECT_THAT(config.plugins,
              ElementsAre(FieldsAre("bare", directory.path("lib/other.so"), rights, Json::object(),
                                    std::nullopt, "", false, Json::object())));
}

TEST_F(ConfigFile, ReadsABomCrlfAnchorsAndMergeKeysLikeCleanText) {
  schemas.set("second", schemas["demo"]);
  const config::Config config = load(
      "\uFEFFversion: 1\r\nplugins:\r\n  demo:\r\n    config: &shared\r\n      workers: 7\r\n      drift: "
      "off\r\n"
      "  second:\r\n    config:\r\n      <<: *shared\r\n      workers: 9\r\n");
  EXPECT_THAT(config.plugins.at(0).settings, includes({{"workers", 7}, {"drift", "off"}}));
  EXPECT_THAT(config.plugins.at(1).settings, includes({{"workers", 9}, {"drift", "off"}}));
}

TEST_F(ConfigFile, EnablesListedPluginsInOrderAndNeverAsksAboutDisabledOnes) {
  const auto plugins =
      load("version: 1\nplugins:\n  demo:\n  absent: {enabled: false, config: 3}\n  bare: {}").plugins;
  ASSERT_EQ(plugins.size(), 2);
  EXPECT_EQ(plugins[0].name, "demo");
  EXPECT_EQ(plugins[0].settings, yaml("{drift: fix, workers: 4, pool: {evict: true}}"));
  EXPECT_EQ(plugins[1].name, "bare");
}

TEST_F(ConfigFile, TellsTheSchemaSourceWhereToLook) {
  std::vector<std::string> told;
  config::load(directory.write("config.yaml", "{version: 1, pluginPath: [lib], plugins: {a: {path: /a.so}}}"),
               [&](const config::Config& so_far, const std::string& name, const std::string& path) {
                 told = {so_far.plugin_path.at(0), name, path};
                 return Json();
               });
  EXPECT_THAT(told, ElementsAre(directory.path("lib"), "a", "/a.so"));
}

TEST_F(ConfigFile, TypesScalarsByThePluginsSchema) {
  EXPECT_THAT(settings("{drift: off, release: 1.30, size: 1e3, ratio: 2, workers: ~, rules: r.yaml,"
                       " labels: {a: yes, b: .inf}, extra: {a: [yes, '1']}}"),
              includes(yaml(concat("{drift: 'off', release: '1.30', size: '1e3', ratio: 2, workers: 4,",
                                   " labels: {a: 'yes', b: '.inf'}, extra: {a: [true, '1']},",
                                   " rules: ", quote(directory.path("r.yaml")), "}"))));
}

TEST_F(ConfigFile, ListsEveryErrorAtOnceByLine) {
  EXPECT_THAT(
      errors(R"(plugins:
  demo:
    config:
      wrokers: 2
  absent:
  bare: {config: {a: 1}}
admin:
  Listen: ":80"
log: {level: loud}
cluster:
  namespaces:
    - fine
    - Not_Fine
version: 2
)"),
      ElementsAre(
          StartsWith(R"(4: plugins.demo.config.wrokers: unknown key; the nearest valid key is "workers")"),
          "5: plugins.absent: no such plugin",
          "6: plugins.bare.config.a: unknown key; there are no settings here",
          R"(8: admin.Listen: unknown key; the nearest valid key is "listen" (expected one of detailsFor, history, listen))",
          R"(9: log.level: expected one of "debug", "info", "warning", "error", found "loud")",
          StartsWith(R"(13: cluster.namespaces[1]: "Not_Fine" is not a DNS label)"),
          "14: version: expected 1, found 2"));
}

TEST_F(ConfigFile, TheNamespaceSelectorMustSuitAWebhookAndExcludesTheList) {
  for (const auto& [written, error] : Pairs{{"namespaceSelector: 'a in 1'", "invalid label selector"},
                                            {"namespaceSelector: a>1", "cannot compare the numbers"},
                                            {"namespaceSelector: a, namespaces: [b]", "found both"}}) {
    EXPECT_THAT(errors(concat("version: 1\ncluster: {", written, "}\n")),
                ElementsAre(testing::AllOf(StartsWith("2: cluster.namespaceSelector: "), HasSubstr(error))));
  }
}

TEST_F(ConfigFile, SaysWhatEachSettingExpects) {
  for (const auto& [written, error] :
       Pairs{{"workers: many", R"(workers: expected an integer, found "many")"},
             {"workers: '4'", R"(workers: expected an integer, found the string "4")"},
             {"workers: 1.5", R"(workers: expected an integer, found "1.5")"},
             {"workers: 0", "workers: expected at least 1, found 0"},
             {"workers: 101", "workers: expected at most 100, found 101"},
             {"ratio: .nan", R"(ratio: expected a number, found ".nan")"},
             {"release: \u20AC", "release: expected at least 2 characters, found 1"},
             {"release: abcde", "release: expected at most 4 characters, found 5"},
             {"release: [a]", "release: expected a string, found a list"},
             {"period: 10", R"(period: "10" is not a duration)"},
             {"size: 1GB", R"(size: "1GB" is not a quantity)"},
             {"pods: a in b", "pods: invalid label selector"},
             {"rules: ''", "rules: a path cannot be empty"},
             {"labels: {a.b: {}}", R"(labels."a.b": expected a string, found a mapping)"},
             {"pool: 3", R"(pool: expected a mapping, found "3")"},
             {"pool: {evict: 1}", R"(pool.evict: expected true or false, found "1")"},
             {"hooks: {}", "hooks: expected a list, found a mapping"},
             {"hooks: [{}]", "hooks[0].name: this key is required"},
             {"hooks: [{name: a}, {name: b}, {name: c}]", "hooks: expected at most 2 items, found 3"}}) {
    EXPECT_THAT(errors(concat("version: 1\nplugins: {demo: {config: {", written, "}}}")),
                ElementsAre(StartsWith(concat("2: plugins.demo.config.", error))));
  }
}

TEST_F(ConfigFile, ChecksWhatASchemaCannotSay) {
  for (const auto& [written, error] :
       Pairs{{"leaderElection: {leaseDuration: 10s}",
              "leaseDuration: expected more than renewDeadline (10s), found 10s"},
             {"leaderElection: {renewDeadline: 2.4s}",
              "renewDeadline: expected more than 1.2 times retryPeriod (2s)"},
             {"leaderElection: {retryPeriod: 0}", "retryPeriod: expected more than 0s"},
             {"shutdownTimeout: -1s", "shutdownTimeout: expected more than 0s, found -1s"},
             {"admission: {url: 'http://a'}", "admission.url: expected https://"},
             {"admission: {url: 'https://user:secret@a'}", "admission.url: expected https://"},
             {"admission: {url: 'https://a/?q'}", "admission.url: expected https://"},
             {"admission: {url: 'https://:1'}", "admission.url: expected https://"},
             {"admission: {url: /}", "admission.url: expected https://"},
             {"plugins: {../demo: }", "a plugin's name is"},
             {"plugins: {bare: true}", "plugins.bare: expected a mapping"},
             {"plugins: [bare]", "plugins: expected a mapping, found a list"},
             {"plugins: {bare: {rights: [{verbs: [get], resources: [pods]}]}}",
              "rights[0]: expected either apiGroups"},
             {"plugins: {bare: {rights: [{verbs: [], nonResourceURLs: [/]}]}}",
              "verbs: expected at least 1 item,"}}) {
    EXPECT_THAT(errors(concat("version: 1\n", written)),
                ElementsAre(AllOf(StartsWith("2: "), HasSubstr(error))));
  }
}

TEST_F(ConfigFile, RefusesAFileThatIsNoConfig) {
  EXPECT_THAT(errors(""), ElementsAre("1: version: this key is required"));
  EXPECT_THAT(errors("- version: 1"), ElementsAre("1: expected a mapping, found a list"));
  EXPECT_THAT(errors("version: 1\n---\nversion: 1"), ElementsAre("3: expected one document, found a second"));
  EXPECT_THAT(refusal([&] { config::load(directory.path("absent.yaml"), {}); }),
              HasSubstr("absent.yaml: No such file"));
}

TEST_F(ConfigFile, RequiresAnOptionalBlocksKeysOnlyWhenItIsThere) {
  schemas.set("demo", yaml(R"(
      type: object
      required: [name]
      properties:
        name: {type: string}
        proxy: {type: object, required: [url], properties: {url: {type: string}, port: {default: 1}}})"));
  EXPECT_EQ(settings("{name: a}"), yaml("{name: a}"));
  EXPECT_THAT(errors("version: 1\nplugins:\n  demo:"),
              ElementsAre("3: plugins.demo.config.name: this key is required"));
  EXPECT_THAT(errors("version: 1\nplugins: {demo: {config: {name: a, proxy: {}}}}"),
              ElementsAre("2: plugins.demo.config.proxy.url: this key is required"));
}

TEST_F(ConfigFile, NamesWhatIsWrongWithAPluginsSchema) {
  for (const auto& [property, error] :
       Pairs{{"{type: string, pattern: x}", R"(at a: the keyword "pattern" is not supported)"},
             {"{type: array, items: {oneOf: []}}", R"(at a[]: the keyword "oneOf" is not supported)"},
             {"{type: string, format: email}", R"(at a: "format" cannot be "email")"},
             {"{type: [string, integer]}", R"(at a: "type" cannot be ["string","integer"])"},
             {"{minimum: 1}", R"(at a: "minimum" needs the type integer or number)"},
             {"{type: object, required: [b]}", R"(at a: "b" is required but is not among the properties)"},
             {"{type: integer, minimum: 1, default: 0}",
              "at a: its default is invalid: expected at least 1, found 0"},
             {"true", "at a: the schema is not an object"}}) {
    schemas.set("demo", {{"type", "object"}, {"properties", {{"a", yaml(property)}}}});
    EXPECT_THAT(errors("version: 1\nplugins: {demo: }"),
                ElementsAre(concat("2: plugins.demo: invalid config schema ", error)));
  }
}

TEST(Listen, RefusesWhatIsNoAddress) {
  for (const char* text :
       {"", "8080", ":", ":65536", ":-1", ":http", "::1:80", "[a]:80", "1.2.3:80", "a b:80"}) {
    EXPECT_THAT(refusal([&] { config::parse_listen(text); }), HasSubstr(quote(text) + " is not an address"));
  }
}

TEST(Schema, IsDescribedAsRows) {
  std::vector<std::string> rows;
  for (const config::Setting& row : config::describe(yaml(demo_schema))) {
    rows.push_back(concat(row.key, ";", row.type, ";", row.default_value, ";", row.description));
  }
  EXPECT_THAT(rows,
              ElementsAre("drift;off | fix;\"fix\";What to do.", "extra;any;;", "hooks;list of object;;",
                          "hooks[].name;string;required;", "labels;map of string;;", "period;duration;;",
                          "pods;label-selector;;", "pool.evict;boolean;true;", "ratio;number;;",
                          "release;string;;", "rules;path;;", "size;quantity;;", "workers;integer;4;"));
  EXPECT_TRUE(config::describe(nullptr).empty());
}

TEST(Schema, TheHostsOwnIsValidAndDocumentedWithItsDefaults) {
  config::check_schema(config::host_schema());
  const std::string page = os::read_file(source_path("docs/configuration.md"));
  for (const config::Setting& row : config::describe(config::host_schema())) {
    std::string fallback = row.default_value;
    if (fallback != "\"\"") std::erase(fallback, '"');
    if (!fallback.empty() && fallback != "required") fallback = concat("`", fallback, "`");
    const std::string start = concat("| `", row.key, "` | ", fallback, fallback.empty() ? "|" : " |");
    EXPECT_NE(page.find(start), std::string::npos) << start;
  }
}

class SecretsInConfig : public ConfigFile {
 protected:
  SecretsInConfig() {
    schemas.set("demo", yaml(R"(
        type: object
        properties:
          token: {type: string, format: secret, maxLength: 12}
          spare: {type: array, items: {type: string, format: secret, enum: [a]}}
          user: {type: string}
          extra: {})"));
  }

  std::vector<std::string> errors_of(std::string_view written) {
    return errors(concat("version: 1\nplugins: {demo: {config: ", written, "}}"));
  }
};

TEST_F(SecretsInConfig, AFileGivesTheSameTokenHoweverItWasSaved) {
  using namespace std::string_view_literals;
  for (const std::string_view bytes :
       {"a b"sv, "a b\n"sv, "a b \r\n\r\n"sv, "\uFEFFa b\r\n"sv, "\xFF\xFE\x61\0 \0b\0\r\0\n\0"sv}) {
    directory.write("token", bytes);
    EXPECT_EQ(settings("{token: {valueFrom: {file: token}}}")["token"], "a b");
  }
  EXPECT_EQ(settings("{token: ' 0123 '}")["token"], " 0123 ");
}

TEST_F(SecretsInConfig, NoOtherSettingReadsAFile) {
  EXPECT_THAT(errors_of("{user: {valueFrom: {file: token}}}"),
              ElementsAre(HasSubstr("only a setting of the format secret")));
  EXPECT_EQ(settings("{extra: {valueFrom: {file: token}}}")["extra"], yaml("valueFrom: {file: token}"));
}

TEST_F(SecretsInConfig, AnErrorNamesTheCauseAndNeverTheValue) {
  directory.write("empty", "\n");
  directory.write("binary", "sesame\xFF");
  for (const auto& [written, cause] :
       Pairs{{"{token: sesame-is-too-long}", "longer than its maxLength, 12"},
             {"{token: {sesame}}", "expected a string, {valueFrom"},
             {"{token: {valueFrom: sesame}}", "expected a string, {valueFrom"},
             {"{token: {valueFrom: {file: a, env: b}}}", "expected a string, {valueFrom"},
             {"{token:sesame}", "token: expected a colon and a space"},
             {"sesame", "expected a mapping, found a scalar"},
             {"{spare: sesame}", "expected a list, found a scalar"},
             {"{spare: [sesame]}", "spare[0]: the secret is none of the values"},
             {"{token: {valueFrom: {file: empty}}}", "/empty is empty"},
             {"{token: {valueFrom: {file: binary}}}", "/binary is not Unicode text"},
             {"{token: {valueFrom: {file: .}}}", "is not a regular file"}}) {
    EXPECT_THAT(errors_of(written),
                ElementsAre(testing::AllOf(HasSubstr(cause), testing::Not(HasSubstr("sesame")))));
  }
}

}  // namespace
}  // namespace davit::test
