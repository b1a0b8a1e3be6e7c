#include "plan/write_log.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::plan {
namespace {

void add_author(std::vector<Author>& authors, const Author& author) {
  if (std::ranges::count(authors, author) == 0) authors.push_back(author);
}

Json without_server_metadata(const json::Object& object) {
  Json whole = Json::parse(object.text());
  for (const std::string_view field : {"creationTimestamp", "generation", "resourceVersion", "uid"})
    whole.edit("metadata").erase(field);
  return whole;
}

// Replaces the values of a map. A value that changes gets another placeholder in `after`, so that the
// difference stays.
void hide_values(Json& before, Json& after) {
  const Json old = before;
  const Json changed = after;
  for (const auto& [key, value] : old.members()) before.set(key, "(hidden)");
  for (const auto& [key, value] : changed.members())
    after.set(key, old.contains(key) && old[key] != value ? "(hidden, and changed)" : "(hidden)");
}

// The annotations are hidden too, because kubectl and other tools keep a copy of the data in them.
void hide_secret(Json& before, Json& after) {
  const auto hide_member = [](Json& old_parent, Json& new_parent, std::string_view key) {
    Json old = old_parent[key];
    Json changed = new_parent[key];
    hide_values(old, changed);
    if (!old.is_null()) old_parent.set(key, old.is_object() ? std::move(old) : Json("(hidden)"));
    if (!changed.is_null()) new_parent.set(key, changed.is_object() ? std::move(changed) : Json("(hidden)"));
  };
  hide_member(before, after, "data");
  Json no_metadata;
  hide_member(before.is_null() ? no_metadata : before.edit("metadata"), after.edit("metadata"),
              "annotations");
}

}  // namespace

void WriteLog::record_change(const api::Resource& resource, const Author& author, bool is_status,
                             const json::ObjectPtr& before, const json::ObjectPtr& after) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entry_of(resource, before ? before : after);
  if (!before) {
    entry.is_created = true;
    entry.origin = next_origin(author, *after);
  }
  entry.last = after;
  add_author(is_status ? entry.status_authors : entry.authors, author);
  recent_authors_.insert(author);
}

void WriteLog::record_delete(const api::Resource& resource, const Author& author,
                             const json::ObjectPtr& object) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entry_of(resource, object);
  entry.is_deleted = true;
  entry.authors = {author};
  recent_authors_.insert(author);
}

void WriteLog::record_request(Write write) {
  const std::scoped_lock lock(mutex_);
  // Such a write changes nothing that the plugin could read, so its reconcile is not run again for it.
  const std::string key = concat(write.api_version, " ", write.title());
  requests_.insert_or_assign(key, std::move(write));
}

std::set<Author> WriteLog::take_authors() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(recent_authors_, {});
}

std::size_t WriteLog::size() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

WriteLog::Entry& WriteLog::entry_of(const api::Resource& resource, const json::ObjectPtr& object) {
  return entries_
      .try_emplace({resource.group, resource.kind, std::string(object->ns()), std::string(object->name()),
                    std::string(object->uid())},
                   Entry{.resource = resource, .first = object, .last = object})
      .first->second;
}

// The second Sandbox of a pool is known by the pool's key and the number 2, and its Pod by that Sandbox.
std::string WriteLog::next_origin(const Author& author, const json::Object& created) {
  const auto parent = origins_.find({author.key.ns, author.key.name});
  const std::string prefix = concat(parent != origins_.end() ? parent->second : author.key.to_string(), " > ",
                                    author.controller, " ", created.field(json::Object::Field::Kind));
  std::string origin = concat(prefix, " ", ++created_by_key_[prefix]);
  if (created.name() != author.key.name)
    origins_.try_emplace({std::string(created.ns()), std::string(created.name())}, origin);
  return origin;
}

void WriteLog::add_writes(const Entry& entry, const Kinds& kinds, std::vector<Write>& writes) {
  const std::string_view api_version = entry.last->field(json::Object::Field::ApiVersion);
  const auto add = [&](Write::Verb verb, std::string_view subresource, Json before, Json after) {
    writes.push_back({.verb = verb,
                      .api_version = std::string(api_version),
                      .kind = entry.resource.kind,
                      .ns = std::string(entry.last->ns()),
                      .name = std::string(entry.last->name()),
                      .subresource = std::string(subresource),
                      .authors = subresource.empty() ? entry.authors : entry.status_authors,
                      .before = std::move(before),
                      .after = std::move(after),
                      .origin = entry.origin});
  };
  if (entry.is_deleted) {
    if (!entry.is_created) add(Write::Verb::Delete, {}, {}, {});
    return;
  }

  Json before = without_server_metadata(*kinds.convert(entry.first, api_version));
  Json after = without_server_metadata(*entry.last);
  Json old_status = entry.resource.has_status ? before.erase("status") : Json();
  Json new_status = entry.resource.has_status ? after.erase("status") : Json();
  if (entry.is_created) before = {};
  if (entry.resource.group.empty() && entry.resource.kind == "Secret") hide_secret(before, after);
  if (before != after && !entry.authors.empty())
    add(entry.is_created ? Write::Verb::Create : Write::Verb::Update, {}, std::move(before),
        std::move(after));
  if (old_status != new_status && !entry.status_authors.empty())
    add(Write::Verb::Update, "status", {{"status", std::move(old_status)}},
        {{"status", std::move(new_status)}});
}

std::vector<Write> WriteLog::writes(const Kinds& kinds) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Write> writes;
  for (const auto& [key, entry] : entries_) add_writes(entry, kinds, writes);
  for (const auto& [key, request] : requests_) writes.push_back(request);
  // If an object is replaced by another of its name, the delete comes first.
  std::ranges::sort(writes, {}, [](const Write& write) {
    return std::tuple(std::tie(write.ns, write.kind, write.api_version, write.name, write.subresource),
                      write.verb != Write::Verb::Delete);
  });
  return writes;
}

}  // namespace davit::plan
