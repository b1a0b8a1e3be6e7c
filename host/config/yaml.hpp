#pragma once

#include <davit/json.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace davit::config {

/// Says how unquoted scalars other than null get their type.
enum class Scalars : std::uint8_t {
  Kubectl,  ///< They are typed by YAML 1.1, as kubectl reads a manifest.
  Text,     ///< They all stay strings. Use this for documents whose fields have known types.
};

/// Returns the non-empty documents of `text`, with anchors and merge keys expanded. Throws `Code::Invalid`,
/// as "SOURCE:LINE: cause".
std::vector<Json> read_yaml(std::string_view text, std::string_view source,
                            Scalars scalars = Scalars::Kubectl);

/// Returns `value` as one block-style YAML document. Strings are quoted wherever a YAML parser could read
/// them as another type.
std::string write_yaml(const Json& value);

}  // namespace davit::config
