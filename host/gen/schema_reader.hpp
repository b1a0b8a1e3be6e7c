#pragma once

#include "config/node.hpp"
#include "gen/cpp_text.hpp"
#include "gen/model.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace davit::gen {

/// A part of an input file.
struct Place {
  const config::Node& node;
  std::string_view file;

  /// Returns the value of `key`. Throws if this is neither a mapping nor absent.
  Place operator[](std::string_view key) const;
  [[nodiscard]] bool exists() const noexcept { return node.kind != config::Node::Kind::Null; }
  [[nodiscard]] bool is_true() const;
  /// Returns the scalar at `key`. Throws if it is absent or empty.
  [[nodiscard]] const std::string& required_text(std::string_view key) const;
  /// Throws `Code::Invalid`, as "FILE:LINE: cause".
  [[noreturn]] void refuse(std::string_view cause) const;
};

/// Chooses the C++ type for each part of a schema, and adds the structs that it needs to a model.
class SchemaReader {
 public:
  /// The deepest nesting of types, counted through references.
  static constexpr int max_depth = 100;

  explicit SchemaReader(Model& model) : model_(model) {}

  /// Makes a schema of an OpenAPI document known to `$ref`. The first one of a name is used.
  void define(const std::string& name, const Place& schema);
  /// Makes the struct of a defined schema that of a kind. Call this before any `read_defined`.
  void define_kind(const std::string& name, KindFacts facts);
  void read_defined(const std::string& name);

  /// Keeps the name of a CRD's kind from the nested structs of other kinds. Call this before
  /// `read_crd_version`.
  void reserve_name(const KindFacts& facts);
  void read_crd_version(const Place& schema, const KindFacts& facts);
  void read_settings(const Place& schema, std::string schema_json);

 private:
  enum class Source : std::uint8_t { BuiltIn, Custom, Settings };

  struct Chosen {
    std::string type;
    bool is_struct = false;
    bool is_collection = false;
    bool is_atomic = false;
  };

  /// Where a type is being read, and what a struct there would be called.
  struct Naming {
    std::string package;
    std::string name;
    Source source = Source::Custom;
    int depth = 0;

    [[nodiscard]] Naming nested(std::string_view suffix) const;
  };

  struct Definition {
    Place schema;
    std::optional<KindFacts> kind;
    std::optional<Chosen> chosen;
  };

  Chosen choose(const Place& schema, const Naming& naming);
  Chosen choose_defined(const Place& reference, int depth);
  Chosen choose_defined(const std::string& name, Definition& definition, int depth);
  Chosen choose_object(const Place& schema, const Naming& naming);
  std::string choose_item(const Place& schema, const Naming& naming);
  Chosen add_struct(const Place& schema, const Naming& naming, Struct added);
  void add_properties(const Place& schema, const Naming& naming, Struct& added);

  Model& model_;
  std::map<std::string, Definition> definitions_;
  std::map<std::string, Identifiers> names_by_package_;
  /// The packages and names of the kinds that have not been read yet.
  std::set<std::pair<std::string, std::string>> reserved_;
};

}  // namespace davit::gen
