#include "nodeagent/base/document.hpp"

namespace nodeagent {

Json parse_document(const davit::Context& ctx, std::string_view text, std::string_view source) {
  try {
    // JSON is YAML too, but the YAML reader does not take its escaped surrogate pairs.
    return Json::parse(text);
  } catch (const Error&) {
    const Json documents = ctx.parse_yaml(text, source);
    if (documents.size() == 1) return documents.item(0);
    throw Error(Code::Invalid,
                concat(source, ": it has ", documents.size(), " documents, and must have one"));
  }
}

}  // namespace nodeagent
