#include "plan/report_text.hpp"

#include "os/terminal.hpp"
#include "plan/yaml_diff.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

// These are parameters of the ANSI escape code that sets the style of text.
namespace style {
constexpr std::string_view plain;
constexpr std::string_view bold = "1";
constexpr std::string_view red = "31";
constexpr std::string_view green = "32";
constexpr std::string_view yellow = "33";
}  // namespace style

class Page {
 public:
  explicit Page(bool coloured) : coloured_(coloured) {}

  std::string take() { return std::move(text_); }

  void add_line(std::string_view code, std::string line) {
    line = os::printable(std::move(line));
    text_ += coloured_ && !code.empty() ? concat("\x1B[", code, "m", line, "\x1B[0m\n") : line + '\n';
  }

  void end_paragraph() {
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
  }

 private:
  const bool coloured_;
  std::string text_;
};

std::string describe(const Author& author) {
  std::string text = concat("plugin ", author.plugin);
  if (author.controller != author.plugin) text += concat(" (", author.controller, ")");
  return author.key.name.empty() ? text : concat(text, " for ", author.key.to_string());
}

void add_write(Page& page, const Write& write) {
  page.add_line(style::bold, concat("# ", write.verb_name(), " ", write.title()));
  for (const Author& author : write.authors) page.add_line(style::plain, "# wanted by " + describe(author));
  for (const auto& [sign, text] : diff_as_yaml(write.before, write.after)) {
    const std::string_view changed = sign == '+' ? style::green : style::red;
    page.add_line(sign == ' ' ? style::plain : changed, std::string{sign, ' '} + text);
  }
  page.end_paragraph();
}

void add_effects(Page& page, const std::vector<Effect>& effects) {
  std::string_view previous;
  for (const auto& [plugin, text] : effects) {
    if (std::exchange(previous, plugin) != plugin) {
      page.end_paragraph();
      page.add_line(style::bold, concat("# outside the API, plugin ", plugin, " would"));
    }
    page.add_line(style::yellow, "! " + text);
  }
  page.end_paragraph();
}

std::string counted(std::size_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string summary(const Report& report) {
  const auto count = [&](Write::Verb verb) {
    return std::ranges::count_if(
        report.writes, [verb](const Write& write) { return write.verb == verb && !write.is_status(); });
  };
  const auto statuses = static_cast<std::size_t>(std::ranges::count_if(report.writes, &Write::is_status));
  std::string text = concat("Plan: ", count(Write::Verb::Create), " to create, ", count(Write::Verb::Update),
                            " to update, ", count(Write::Verb::Delete), " to delete.");
  std::vector<std::string> others;
  if (statuses > 0) others.push_back(counted(statuses, "status change"));
  if (!report.effects.empty())
    others.push_back(counted(report.effects.size(), "effect") + " outside the API");
  return others.empty() ? text : concat(text, " Also ", join(others, " and "), ".");
}

std::string why_incomplete(const Report& report) {
  std::vector<std::string> causes;
  if (!report.errors.empty()) causes.push_back(counted(report.errors.size(), "error"));
  if (!report.skipped.empty()) causes.push_back(counted(report.skipped.size(), "skipped plugin"));
  return join(causes, " and ");
}

}  // namespace

std::string render_text(const Report& report, bool coloured) {
  Page page(coloured);
  for (const Write& write : report.writes) add_write(page, write);
  add_effects(page, report.effects);

  for (const Problem& warning : report.warnings)
    page.add_line(style::yellow, "Warning: " + warning.to_string());
  for (const std::string& plugin : report.skipped)
    page.add_line(style::yellow, concat("Skipped: plugin ", plugin, ": ", reason_for_skipping));
  for (const Problem& error : report.errors) page.add_line(style::red, "Error: " + error.to_string());
  page.end_paragraph();

  const std::string causes = why_incomplete(report);
  // An incomplete plan that has found nothing must not look like a plan with no changes.
  if (causes.empty() || !report.writes.empty() || !report.effects.empty())
    page.add_line(style::bold, summary(report));
  if (!causes.empty()) page.add_line(style::red, concat("The plan is incomplete, because of ", causes, "."));
  return page.take();
}

}  // namespace davit::plan
