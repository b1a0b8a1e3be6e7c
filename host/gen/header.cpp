#include "gen/header.hpp"

#include "gen/cpp_text.hpp"

#include <davit/text.hpp>

#include <algorithm>
#include <cctype>

namespace davit::gen {
namespace {

std::string_view bool_literal(bool value) {
  return value ? "true" : "false";
}

// The length is given, because a compiler refuses to count a long string at compile time. With -Wpedantic,
// Clang warns of such a string unless it is marked as an extension.
std::string text_constant(std::string_view name, std::string_view text) {
  return concat("  __extension__ static constexpr ::std::string_view ", name, "{\n      ",
                string_literal(text), ",\n      ", text.size(), "};\n");
}

std::string kind_constants(const Struct& written) {
  const KindFacts& kind = *written.kind;
  std::string text = concat(
      "  static constexpr ::davit::Kind kind{", string_literal(kind.api_version), ", ",
      string_literal(kind.name), ", ", string_literal(kind.plural), ", ",
      bool_literal(kind.is_cluster_scoped), "};\n",
      "  static constexpr bool has_status_subresource = ", bool_literal(kind.has_status_subresource), ";\n");
  if (!kind.crd.empty()) text += text_constant("crd", kind.crd);
  for (const Member& member : written.members) {
    const std::string alias = capitalised(member.json_name);
    // C++ does not allow a member type with the name of its struct.
    if ((member.json_name == "spec" || member.json_name == "status") && alias != written.identifier)
      text += concat("  using ", alias, " = ", member.type, ";\n");
  }
  return text;
}

std::string listing_of(const Member& member) {
  std::vector<std::string_view> flags;
  if (member.is_sent_when_empty) flags.emplace_back("::davit::detail::sent_when_empty");
  if (member.is_atomic) flags.emplace_back("::davit::detail::atomic");
  if (member.holds_unnamed_fields) flags.emplace_back("::davit::detail::unnamed_fields");
  return concat("    list_(", string_literal(member.json_name), ", this->", member.identifier,
                flags.empty() ? "" : ", ", join(flags, " | "), ");\n");
}

// The functions are templates, so that they cost nothing to compile in a struct that is not used.
std::string definition_of(const Struct& written) {
  std::string text = concat(comment(written.description, ""), "struct ", written.identifier, " {\n");
  std::string listings;
  for (const Member& member : written.members) {
    text += concat(comment(member.description, "  "), "  ", member.type, " ", member.identifier,
                   member.is_struct ? " = ::davit::unset;\n" : "{};\n");
    listings += listing_of(member);
  }
  text += "\n  ::davit::detail::Presence presence_{};\n";
  if (written.kind) text += kind_constants(written);
  if (!written.settings_schema.empty()) text += text_constant("schema", written.settings_schema);
  return concat(text, "  template <class Self_ = struct ", written.identifier,
                "> bool has_value() const { return ::davit::detail::is_set<Self_>(*this); }\n",
                "  template <class Self_ = struct ", written.identifier,
                "> explicit operator bool() const { return has_value<Self_>(); }\n",
                "  template <class List_> void list_members([[maybe_unused]] List_& list_) const {\n",
                listings, "  }\n};\n\n");
}

// Returns the identifiers that a system header may have defined as macros.
Identifiers possible_macros(const std::vector<const Struct*>& structs) {
  Identifiers names;
  const auto consider = [&](const std::string& name) {
    const bool has_lower_case =
        std::ranges::any_of(name, [](unsigned char c) { return std::islower(c) != 0; });
    if (!name.ends_with('_') && (!has_lower_case || name.find('_') != std::string::npos)) names.insert(name);
  };
  for (const Struct* const written : structs) {
    consider(written->identifier);
    for (const Member& member : written->members) consider(member.identifier);
  }
  return names;
}

std::string includes_of(const Model& model, const std::vector<const Struct*>& structs) {
  constexpr std::string_view sdk_scope = "::davit::k8s::";
  Identifiers headers{"typed"};
  for (const Struct* const written : structs) {
    for (const Member& member : written->members) {
      const std::size_t at = member.type.find(sdk_scope);
      if (at == std::string::npos || member.type.find('"') != std::string::npos) continue;
      const std::string rest = member.type.substr(at + sdk_scope.size());
      const std::string package = rest.substr(0, rest.find(':'));
      if (package != model.sdk_package) headers.insert("k8s/" + package);
    }
  }
  std::string text;
  for (const std::string& header : headers) text += concat("#include <davit/", header, ".hpp>\n");
  return text;
}

std::string namespaces_of(const Model& model, const std::vector<const Struct*>& structs) {
  std::string text;
  for (auto next = structs.begin(); next != structs.end();) {
    const std::string& package = (*next)->package;
    // The SDK has one version of each group, so its types are named without their package.
    const std::string name =
        package.empty() ? model.scope
                        : concat(model.scope, "::", model.sdk_package.empty() ? "" : "inline ", package);
    text += concat("namespace ", name, " {\n\nusing ::davit::detail::operator==;\n\n");
    for (; next != structs.end() && (*next)->package == package; ++next) text += definition_of(**next);
    text += "}\n\n";
  }
  for (const Struct* const written : structs) {
    if (written->kind && written->kind->is_preferred)
      text += concat("namespace ", model.scope, " { using ", written->package, "::", written->identifier,
                     "; }\n");
  }
  return text;
}

}  // namespace

std::string write_header(const Model& model) {
  std::vector<const Struct*> structs;
  for (const Struct& one : model.structs) {
    if (model.sdk_package.empty() || one.package == model.sdk_package) structs.push_back(&one);
  }
  std::string hide_macros;
  std::string restore_macros;
  for (const std::string& name : possible_macros(structs)) {
    hide_macros += concat("#pragma push_macro(\"", name, "\")\n#undef ", name, "\n");
    restore_macros += concat("#pragma pop_macro(\"", name, "\")\n");
  }
  return concat(
      "// Written by `davit gen`. Do not edit.\n// clang-format off\n// NOLINTBEGIN\n#pragma once\n\n",
      includes_of(model, structs), "\n", hide_macros, namespaces_of(model, structs), restore_macros,
      "// NOLINTEND\n");
}

}  // namespace davit::gen
