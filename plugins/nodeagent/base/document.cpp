#include "nodeagent/base/document.hpp"

namespace nodeagent {

Json parse_document(const davit::Context& ctx, std::string_view text, std::string_view source) {
  try {
    // Try JSON first. It is a subset of YAML, but the YAML parser rejects its escaped surrogate pairs.
    return Json::parse(text);
  } catch (const Error&) {
    const Json documents = ctx.parse_yaml(text, source);
    if (documents.size() == 1) return documents.item(0);
    throw Error(Code::Invalid, concat(source, ": expected one document, but found ", documents.size()));
  }
}

}  // namespace nodeagent
