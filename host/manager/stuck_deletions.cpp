#include "manager/stuck_deletions.hpp"

#include "bridge/handles.hpp"
#include "json/shallow_json.hpp"

#include <davit/key.hpp>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace davit::manager {
namespace {

constexpr std::size_t most_finalizers = 8;

std::vector<std::string> finalizers_of(const json::Object& object) {
  const json::ShallowJson document(object.text(), 3);
  std::vector<std::string> names;
  for (const auto* item = document.root()["metadata"]["finalizers"].first;
       item && names.size() < most_finalizers; item = item->next) {
    names.push_back(item->as_string());
  }
  return names;
}

std::vector<std::shared_ptr<cache::Informer>> informers_to_search(const bridge::Trigger& trigger) {
  if (trigger.group && trigger.group->running) return trigger.group->running->informers();
  if (trigger.cache && trigger.mapping == DAVIT_MAP_SELF) return trigger.cache->view->informers();
  return {};
}

}  // namespace

void StuckDeletions::search(const std::string& plugin, const davit_controller& controller) {
  for (const bridge::Trigger& trigger : controller.triggers) {
    for (const auto& informer : informers_to_search(trigger)) {
      for (const json::ObjectPtr& object : informer->store().watched()) consider(plugin, object);
    }
  }
}

void StuckDeletions::consider(const std::string& plugin, const json::ObjectPtr& object) {
  const std::string_view timestamp = object->field(json::Object::Field::DeletionTimestamp);
  if (timestamp.empty()) return;
  const Time since = parse_time(timestamp);
  if (now_ - since >= patience && !finalizers_of(*object).empty())
    by_uid_.try_emplace(object->uid(), Deletion{object, since, plugin});
}

Json StuckDeletions::describe(bool details) const {
  std::vector<const Deletion*> oldest;
  oldest.reserve(by_uid_.size());
  for (const auto& [uid, deletion] : by_uid_) oldest.push_back(&deletion);
  std::ranges::sort(oldest, {}, &Deletion::since);
  oldest.resize(std::min(oldest.size(), most_listed));

  Json entries = Json::array();
  for (const Deletion* deletion : oldest) {
    const json::Object& object = *deletion->object;
    Json entry{{"plugin", deletion->plugin},
               {"kind", object.field(json::Object::Field::Kind)},
               {"key", "(hidden)"},
               {"seconds", std::chrono::floor<std::chrono::seconds>(now_ - deletion->since).count()}};
    if (details) {
      const std::vector<std::string> finalizers = finalizers_of(object);
      entry.set("key", Key{std::string(object.ns()), std::string(object.name())}.to_string())
          .set("finalizers", Json::array({finalizers.begin(), finalizers.end()}));
    }
    entries.push(std::move(entry));
  }
  return entries;
}

}  // namespace davit::manager
