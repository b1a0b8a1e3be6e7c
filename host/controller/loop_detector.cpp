#include "controller/loop_detector.hpp"

#include <davit/error.hpp>
#include <davit/patch.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <utility>

namespace davit::controller {
namespace {

// Most keys write in one or two reconciles and are then done, so details are collected only after this many.
constexpr std::uint32_t reconciles_before_details = 3;
constexpr std::size_t most_reported_fields = 8;

std::size_t hash_of(std::string_view text) {
  return std::hash<std::string_view>()(text);
}

void collect_fields(const Json& value, const std::string& path, std::map<std::string, const Json*>& fields) {
  if (path == "metadata.resourceVersion" || path == "metadata.generation" || path == "metadata.uid") return;
  if (!value.is_object()) fields.emplace(path, &value);
  for (const auto& [key, member] : value.members())
    collect_fields(member, concat(path, path.empty() ? "" : ".", key), fields);
}

bool is_time(const Json& value) {
  try {
    parse_time(value.as_string());
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool overlaps(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  return b.starts_with(a) && (a.size() == b.size() || b[a.size()] == '.');
}

}  // namespace

std::set<std::string> fields_in(const Json& patch) {
  std::map<std::string, const Json*> values;
  collect_fields(patch, "", values);
  std::set<std::string> fields;
  for (const auto& [path, value] : values) fields.insert(path);
  return fields;
}

std::string field_of_pointer(std::string_view pointer) {
  std::vector<std::string> steps;
  for (const std::string_view step : split(pointer, '/')) {
    if (step == "-" || (!step.empty() && step.find_first_not_of("0123456789") == std::string_view::npos))
      break;
    if (step.empty()) continue;
    std::string& name = steps.emplace_back(step);
    boost::replace_all(name, "~1", "/");
    boost::replace_all(name, "~0", "~");
  }
  return join(steps, ".");
}

void LoopDetector::note_trigger(const Key& key, const std::string& object) {
  const std::scoped_lock lock(mutex_);
  const auto found = keys_.find(key);
  if (found == keys_.end()) return;
  std::vector<Hash>& triggers = found->second.next_triggers;
  // There is no need to remember more objects: one of them is then sure to be one that the key has not
  // written.
  if (const Hash hash = hash_of(object);
      triggers.size() <= most_objects && std::ranges::count(triggers, hash) == 0)
    triggers.push_back(hash);
}

bool LoopDetector::begin(const Key& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = keys_.find(key);
  if (found == keys_.end()) return false;
  State& state = found->second;
  state.triggers = std::exchange(state.next_triggers, {});
  return state.writing_reconciles >= reconciles_before_details;
}

LoopDetector::Verdict LoopDetector::finish(const Key& key, std::int64_t generation,
                                           const std::vector<Write>& writes, os::Instant now) {
  if (writes.empty()) return {};
  const std::scoped_lock lock(mutex_);
  State& state = keys_[key];
  ++state.writing_reconciles;
  state.repeats -= std::chrono::duration<double>(now - std::exchange(state.last_write, now)).count();
  Classification classification = classify(state, writes);
  const bool spec_changed = std::exchange(state.generation, generation) != generation;
  // A new spec is a good reason to replace a child.
  if (spec_changed && std::ranges::count(writes, Write::Kind::Delete, &Write::kind) > 0)
    classification = Classification::OutsideChange;

  state.repeats += classification == Classification::Repeat ? 1 : 0;
  state.repeats -= classification == Classification::OutsideChange ? 1 : 0;
  state.repeats = std::clamp(state.repeats, 0.0, allowed_repeats);
  if (classification != Classification::Repeat) return {};
  if (now - std::exchange(state.last_repeat, now) >= memory) state.pause = {};
  const bool was_looping = state.pause > os::Duration::zero();
  if (!was_looping && state.repeats < allowed_repeats) return {};

  state.pause = std::clamp<os::Duration>(2 * state.pause, first_pause, longest_pause);
  if (!was_looping) state.looping_since = now;
  state.loop->key = key;
  state.loop->since = state.looping_since;
  return {state.pause, was_looping ? std::nullopt : std::optional(*state.loop)};
}

LoopDetector::Classification LoopDetector::classify(State& state, const std::vector<Write>& writes) {
  const bool triggered_by_own_objects = std::ranges::all_of(state.triggers, [&](Hash object) {
    const auto target = std::ranges::find(state.targets, object, &Target::object);
    const bool just_written =
        target != state.targets.end() && target->last_reconcile + 1 >= state.writing_reconciles;
    return just_written ||
           std::ranges::any_of(writes, [&](const Write& write) { return hash_of(write.object) == object; });
  });
  if (state.targets.size() + writes.size() > most_objects) state.targets.clear();

  bool repeats = false;
  bool churns = false;
  bool outside = !triggered_by_own_objects;
  for (const Write& write : writes) {
    const Classification classification = classify(state, write, !outside && !state.triggers.empty());
    repeats = repeats || classification == Classification::Repeat;
    churns = churns || (classification == Classification::Repeat && write.kind == Write::Kind::Delete);
    outside = outside || classification == Classification::OutsideChange;
  }
  if (state.triggers.empty()) return Classification::Nothing;
  if (churns && triggered_by_own_objects) return Classification::Repeat;
  if (outside) return Classification::OutsideChange;
  return repeats ? Classification::Repeat : Classification::Nothing;
}

// Replies are kept and parsed only if `may_repeat`, which is true when no outside cause is known.
LoopDetector::Classification LoopDetector::classify(State& state, const Write& write, bool may_repeat) {
  const Hash object = hash_of(write.object);
  const auto known = std::ranges::find(state.targets, object, &Target::object);
  Target& target = known != state.targets.end() ? *known : state.targets.emplace_back();
  const Target before = std::exchange(
      target, {object, state.writing_reconciles, target.created_as, may_repeat ? write.reply : nullptr});
  const auto repeat = [&](std::set<std::string> fields) {
    while (fields.size() > most_reported_fields) fields.erase(std::prev(fields.end()));
    state.loop = std::make_unique<Loop>(Loop{.object = write.object, .fields = std::move(fields)});
    return Classification::Repeat;
  };
  if (write.kind != Write::Kind::Change) {
    // A key makes progress if it creates new objects, or deletes one that has changed since the key created
    // it.
    const bool is_create = write.kind == Write::Kind::Create;
    const bool progress = !before.created_as || (!is_create && !write.version.empty() &&
                                                 hash_of(write.version) != before.created_as);
    if (is_create || progress)
      target.created_as =
          is_create && !write.version.empty() ? std::optional(hash_of(write.version)) : std::nullopt;
    return progress ? Classification::OutsideChange : repeat({"(objects are created and deleted)"});
  }
  if (!before.reply || !target.reply || before.reply->version() == write.reply->version())
    return Classification::Nothing;

  const Json difference = merge_diff(Json::parse(before.reply->text()), Json::parse(write.reply->text()));
  std::map<std::string, const Json*> changed;
  collect_fields(difference, "", changed);
  std::set<std::string> fields;
  for (const auto& entry : changed) {
    const auto covers = [&](const std::string& written) { return overlaps(written, entry.first); };
    if (!std::ranges::any_of(write.fields, covers) &&
        !(entry.first.starts_with("status.") && is_time(*entry.second)))
      return Classification::OutsideChange;
    fields.insert(entry.first);
  }
  // In a fight with another controller each reply equals the previous one, since the write only undoes the
  // other's change.
  return repeat(fields.empty() ? write.fields : fields);
}

std::vector<LoopDetector::Loop> LoopDetector::loops(os::Instant now) {
  std::vector<Loop> found;
  const std::scoped_lock lock(mutex_);
  std::erase_if(keys_, [&](const auto& entry) { return now - entry.second.last_write >= memory; });
  for (const auto& [key, state] : keys_) {
    if (state.pause > os::Duration::zero() && now - state.last_repeat < memory)
      found.push_back({key, state.loop->object, state.loop->fields, state.looping_since});
  }
  return found;
}

}  // namespace davit::controller
