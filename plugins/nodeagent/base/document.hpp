#pragma once

#include "nodeagent/base/names.hpp"

#include <davit/context.hpp>

#include <string_view>

namespace nodeagent {

/// The one document of some YAML or JSON. Throws `Code::Invalid`, without quoting the text.
Json parse_document(const davit::Context& ctx, std::string_view text, std::string_view source);

}  // namespace nodeagent
