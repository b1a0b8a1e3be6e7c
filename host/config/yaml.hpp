#pragma once

#include <davit/json.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace davit::config {

/// How unquoted scalars other than null get their type.
enum class Scalars : std::uint8_t {
  Kubectl,  ///< As kubectl reads a manifest, by YAML 1.1.
  Text,     ///< Each stays the string it was written as, for documents whose fields have known types.
};

/// The documents of `text` that are not empty, with anchors and merge keys expanded.
/// Throws `Code::Invalid`, as "SOURCE:LINE: cause".
std::vector<Json> read_yaml(std::string_view text, std::string_view source,
                            Scalars scalars = Scalars::Kubectl);

/// `value` as one block-style YAML document, which every YAML reader types as it was.
std::string write_yaml(const Json& value);

}  // namespace davit::config
