#include "cache/watch_decoder.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

namespace davit::cache {

void WatchDecoder::feed(std::string_view bytes, const std::function<void(const WatchEvent&)>& handle) {
  while (!bytes.empty()) {
    const auto end = bytes.find('\n');
    std::string_view line = bytes.substr(0, end);
    if (partial_.size() + line.size() > max_event_bytes) {
      throw Error(Code::Invalid, concat("a watch event is longer than ", max_event_bytes, " bytes"));
    }
    if (end == std::string_view::npos) {
      partial_ += line;
      return;
    }
    bytes.remove_prefix(end + 1);

    // The buffer is moved out, so that the memory of one huge event is not kept for the life of the watch.
    std::string joined = std::exchange(partial_, {});
    if (!joined.empty()) line = joined.append(line);
    if (!trim(line).empty()) handle(decode(line));
  }
}

WatchEvent WatchDecoder::decode(std::string_view line) const {
  const json::ShallowJson document(line, transform_.levels() + 1);
  const std::string type = document.root()["type"].as_string();
  const json::ShallowJson::Node& node = document.root()["object"];
  if (type == "ERROR") {
    Json status = Json::parse(node.text);
    const std::string message = concat("the watch failed: ", status["message"].as_string("no reason given"));
    throw Error(message, std::move(status));
  }

  json::ObjectPtr object = json::Object::read(node, transform_);
  if (object->version().empty()) throw Error(Code::Invalid, "a watch event has no resourceVersion");
  if (type == "BOOKMARK") return {WatchEvent::Type::Bookmark, std::move(object)};
  if (object->name().empty()) throw Error(Code::Invalid, "a watch event has no name");
  if (type == "ADDED" || type == "MODIFIED") return {WatchEvent::Type::Changed, std::move(object)};
  if (type == "DELETED") return {WatchEvent::Type::Deleted, std::move(object)};
  throw Error(Code::Invalid, concat("a watch event has the unknown type ", quote(truncate(type, 32))));
}

}  // namespace davit::cache
