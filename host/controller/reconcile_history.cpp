#include "controller/reconcile_history.hpp"

#include <davit/text.hpp>
#include <davit/time.hpp>

#include <algorithm>
#include <array>
#include <map>

namespace davit::controller {
namespace {

constexpr std::size_t max_text_bytes = 320;
// These names are in the order of the enums' values.
constexpr auto cause_names = std::to_array<std::string_view>(
    {"plugin", "watch", "requeue", "retry", "listed", "created", "changed", "deleted"});
constexpr auto result_names =
    std::to_array<std::string_view>({"done", "requeue", "conflict", "error", "terminal error"});
constexpr auto record_fields =
    std::to_array<std::string_view>({"ended", "microseconds", "controller", "part", "cause", "causeObject",
                                     "result", "error", "writeCount", "writes"});
constexpr auto write_fields = std::to_array<std::string_view>({"verb", "object", "subresource", "error"});

Json bounded(std::string_view text) {
  return truncate(text, max_text_bytes);
}

Json with_names(const Json& values, std::span<const std::string_view> fields) {
  Json named;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Json& value = values.item(i);
    if (!value.is_string() || !value.as_string().empty()) named.set(fields[i], value);
  }
  return named;
}

Json unpack(std::string_view name, const std::string& text) {
  Json record = with_names(Json::parse(text), record_fields);
  for (Json& write : record.edit("writes").edit_items()) write = with_names(write, write_fields);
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
  Json listed = Json::array();
  for (const Write& write : writes) {
    listed.push(
        Json::array({write.verb, bounded(write.object), bounded(write.subresource), bounded(write.failure)}));
  }
  std::string text =
      Json::array({now().time_since_epoch().count(),
                   std::chrono::floor<std::chrono::microseconds>(took).count(), controller,
                   bounded(item.key.part), cause_names.at(static_cast<std::size_t>(item.cause.kind)),
                   bounded(item.cause.object), result_names.at(static_cast<std::size_t>(result.kind)),
                   bounded(result.message), write_count, std::move(listed)})
          .dump();
  text.shrink_to_fit();
  const std::string name(truncate(Key{item.key.ns, item.key.name}.to_string(), max_text_bytes));

  const std::scoped_lock lock(mutex_);
  std::vector<std::string>& records = by_name_[name];
  if (records.size() == reconciles_per_name) records.erase(records.begin());
  records.push_back(std::move(text));
}

Json::Array ReconcileHistory::about(const Key& key, std::string_view title) const {
  const std::string own_name = key.to_string();
  const std::string mention = quote(title);
  std::multimap<std::string, Json> by_time;
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, records] : by_name_.entries()) {
    for (const std::string& text : records) {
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
