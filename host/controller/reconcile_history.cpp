#include "controller/reconcile_history.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace davit::controller {
namespace {

constexpr std::size_t max_text_bytes = 320;
constexpr std::size_t usual_record_bytes = 256;
// These names are in the order of the enums' values.
constexpr auto cause_names = std::to_array<std::string_view>(
    {"plugin", "watch", "requeue", "retry", "listed", "created", "changed", "deleted"});
constexpr auto result_names =
    std::to_array<std::string_view>({"done", "requeue", "conflict", "error", "terminal error"});
constexpr auto record_fields =
    std::to_array<std::string_view>({"ended", "microseconds", "controller", "part", "cause", "causeObject",
                                     "result", "error", "writeCount", "writes"});
constexpr auto write_fields = std::to_array<std::string_view>(
    {"verb", "object", "subresource", "error", "fieldCount", "fields", "warnings"});

// Builds a JSON array without a tree.
class ArrayWriter {
 public:
  explicit ArrayWriter(std::string& out) : out_(out) { out_ += '['; }

  ArrayWriter& text(std::string_view value) {
    append_quoted(next(), truncate(value, max_text_bytes));
    return *this;
  }
  ArrayWriter& number(std::integral auto value) {
    next() += std::to_string(value);
    return *this;
  }
  ArrayWriter array() { return ArrayWriter(next()); }
  void close() { out_ += ']'; }

 private:
  std::string& next() { return out_.back() == '[' ? out_ : out_ += ','; }

  std::string& out_;
};

// Most of the objects in a record have the record's own namespace and name, so only their kind is stored.
std::string_view abbreviate(std::string_view title, std::string_view name) {
  const auto space = title.find(' ');
  return space != std::string_view::npos && title.substr(space + 1) == name ? title.substr(0, space) : title;
}

void expand(Json& record, std::string_view field, std::string_view name) {
  const std::string_view title = record[field].as_string();
  if (!title.empty() && title.find(' ') == std::string_view::npos)
    record.set(field, concat(title, " ", name));
}

void append_write(ArrayWriter values, const ReconcileHistory::Write& write, std::string_view name) {
  values.text(write.verb).text(abbreviate(write.object, name)).text(write.subresource).text(write.failure);
  if (write.fields) {
    ArrayWriter paths = values.number(write.fields->count).array();
    for (const std::string& path : write.fields->paths) paths.text(path);
    paths.close();
  }
  if (!write.warnings.empty()) {
    // An empty string stands for a member that is absent.
    if (!write.fields) values.text("").text("");
    ArrayWriter warnings = values.array();
    for (const std::string& warning : write.warnings) warnings.text(warning);
    warnings.close();
  }
  values.close();
}

Json with_names(const Json& values, std::span<const std::string_view> fields) {
  Json named;
  for (std::size_t i = 0; i < std::min(fields.size(), values.size()); ++i) {
    const Json& value = values.item(i);
    if (!value.is_string() || !value.as_string().empty()) named.set(fields[i], value);
  }
  return named;
}

Json unpack(std::string_view name, std::string_view text) {
  Json record = with_names(Json::parse(text), record_fields);
  expand(record, "causeObject", name);
  for (Json& write : record.edit("writes").edit_items()) {
    write = with_names(write, write_fields);
    expand(write, "object", name);
  }
  record.set("ended", format_micro_time(Time(std::chrono::microseconds(record["ended"].as_int()))));
  return record.set("key", name);
}

}  // namespace

std::string object_title(std::string_view kind, std::string_view ns, std::string_view name) {
  return concat(kind, " ", ns, ns.empty() ? "" : "/", name);
}

void ReconcileHistory::record(std::string_view controller, const WorkQueue::Item& item, os::Duration took,
                              const Result& result, const std::vector<Write>& writes,
                              std::size_t write_count) {
  if (!enabled_) return;
  const std::string name(truncate(Key{item.key.ns, item.key.name}.to_string(), max_text_bytes));
  std::string line;
  line.reserve(usual_record_bytes);
  ArrayWriter fields(line);
  fields.number(now().time_since_epoch().count())
      .number(std::chrono::floor<std::chrono::microseconds>(took).count())
      .text(controller)
      .text(item.key.part)
      .text(cause_names.at(static_cast<std::size_t>(item.cause.kind)))
      .text(abbreviate(item.cause.object, name))
      .text(result_names.at(static_cast<std::size_t>(result.kind)))
      .text(result.message)
      .number(write_count);
  ArrayWriter listed = fields.array();
  for (const Write& write : writes) append_write(listed.array(), write, name);
  listed.close();
  fields.close();

  const std::scoped_lock lock(mutex_);
  std::string& lines = by_name_[name];
  const bool is_full = std::cmp_equal(std::ranges::count(lines, '\n') + 1, reconciles_per_name);
  lines.erase(0, is_full ? lines.find('\n') + 1 : 0);
  lines.append(lines.empty() ? "" : "\n").append(line).shrink_to_fit();
}

Json::Array ReconcileHistory::about(const Key& key, std::string_view title) const {
  const std::string own_name = key.to_string();
  std::multimap<std::string, Json> by_time;
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, lines] : by_name_.entries()) {
    const std::string mention = quote(abbreviate(title, name));
    for (const std::string_view text : split(lines, '\n')) {
      if (name != own_name && text.find(mention) == std::string::npos) continue;
      const Json record = unpack(name, text);
      by_time.emplace(record["ended"].as_string(), record);
    }
  }
  Json::Array found;
  for (auto& [time, record] : by_time) found.push_back(std::move(record));
  return found;
}

}  // namespace davit::controller
