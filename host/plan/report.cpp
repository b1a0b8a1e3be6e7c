#include "plan/report.hpp"

#include "controller/reconcile_history.hpp"

#include <davit/patch.hpp>
#include <davit/text.hpp>

#include <array>

namespace davit::plan {
namespace {

Json json_of(const Author& author) {
  return {{"plugin", author.plugin}, {"controller", author.controller}, {"key", author.key.to_string()}};
}

Json json_of(const Write& write) {
  return json_of(write.authors.front())
      .set("verb", write.verb_name())
      .set("apiVersion", write.api_version)
      .set("kind", write.kind)
      .set("namespace", write.ns)
      .set("name", write.name)
      .set("subresource", write.subresource)
      .set("changes",
           write.verb == Write::Verb::Update ? merge_diff(write.before, write.after) : write.after);
}

Json json_of(const std::set<Problem>& problems) {
  Json list = Json::array();
  for (const Problem& problem : problems) list.push(json_of(problem.author).set("message", problem.message));
  return list;
}

}  // namespace

std::string_view Write::verb_name() const {
  return std::to_array<std::string_view>({"create", "update", "delete"}).at(static_cast<std::size_t>(verb));
}

std::string Write::title() const {
  return concat(controller::object_title(kind, ns, name), subresource.empty() ? "" : " ", subresource);
}

std::string Problem::to_string() const {
  std::string text;
  if (!author.plugin.empty()) text += concat("plugin ", author.plugin, ": ");
  if (!author.controller.empty() && author.controller != author.plugin)
    text += concat(author.controller, ": ");
  if (!author.key.name.empty()) text += concat(author.key.to_string(), ": ");
  return text + message;
}

Json Report::to_json() const {
  Json all{{"writes", Json::array()},
           {"effects", Json::array()},
           {"errors", json_of(errors)},
           {"warnings", json_of(warnings)},
           {"skipped", Json::array()}};
  for (const Write& write : writes) all.edit("writes").push(json_of(write));
  for (const auto& [plugin, text] : effects) all.edit("effects").push({{"plugin", plugin}, {"text", text}});
  for (const std::string& plugin : skipped)
    all.edit("skipped").push({{"plugin", plugin}, {"message", reason_for_skipping}});
  return all;
}

int Report::exit_status() const {
  if (!errors.empty()) return 1;
  return writes.empty() && effects.empty() ? 0 : 3;
}

}  // namespace davit::plan
