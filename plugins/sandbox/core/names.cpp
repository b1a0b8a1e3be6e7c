#include "sandbox/core/names.hpp"

#include <davit/error.hpp>
#include <davit/metadata.hpp>

#include <algorithm>

namespace sandbox {

const davit::Json& controller_of(const davit::Json& object) {
  const davit::Json& owners = object["metadata"]["ownerReferences"];
  const auto found = std::ranges::find_if(
      owners.items(), [](const davit::Json& owner) { return owner["controller"].as_bool(); });
  return owners.item(static_cast<std::size_t>(found - owners.items().begin()));
}

davit::Json json_annotation(const davit::Json& object, std::string_view key) {
  const std::string_view text = davit::annotation(object, key);
  try {
    return text.empty() ? davit::Json() : davit::Json::parse(text);
  } catch (const davit::Error&) {
    return nullptr;
  }
}

std::string to_hex(std::uint32_t value) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text(8, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, value /= 16) *digit = digits[value % 16];
  return text;
}

std::string name_hash(std::string_view name) {
  std::uint32_t hash = 2166136261U;
  for (const char byte : name) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
  return to_hex(hash);
}

std::string_view launch_type_of(const davit::Object& sandbox) {
  return sandbox.label(labels::launch_type) == "warm" ? "warm" : "cold";
}

std::string_view normalized_creator(std::string_view created_by) {
  const bool known = created_by == "go-client" || created_by == "python-client" || created_by == "controller";
  return known ? created_by : "unknown";
}

}  // namespace sandbox
