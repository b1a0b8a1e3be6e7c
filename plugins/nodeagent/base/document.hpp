#pragma once

#include "nodeagent/base/names.hpp"

#include <davit/context.hpp>

#include <string_view>

namespace nodeagent {

/// Parses YAML or JSON that must have exactly one document. Throws `Code::Invalid`, with a message that does
/// not quote the content.
Json parse_document(const davit::Context& ctx, std::string_view text, std::string_view source);

}  // namespace nodeagent
