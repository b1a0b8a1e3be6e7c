// The structs that `davit gen` has found in schemas, before they are written as C++.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace davit::gen {

struct Member {
  std::string json_name;
  std::string identifier;
  /// The C++ type, fully qualified.
  std::string type;
  std::string description;
  bool is_struct = false;
  /// These three are the `MemberFlags` of <davit/typed.hpp>.
  bool is_sent_when_empty = false;
  bool is_atomic = false;
  bool holds_unnamed_fields = false;
};

/// What the struct of a kind has besides its members.
struct KindFacts {
  std::string api_version;
  std::string name;
  std::string plural;
  bool is_cluster_scoped = false;
  bool has_status_subresource = false;
  /// The CustomResourceDefinition as JSON, or nothing if the plugin does not install it.
  std::string crd;
  /// Whether the struct can also be named without its package, as that of a CRD's storage version can.
  bool is_preferred = false;
};

struct Struct {
  /// The namespace inside that of the header, such as "v1" or "apps_v1". It is empty for settings.
  std::string package;
  std::string identifier;
  std::string description;
  /// The members are sorted by the bytes of their JSON names.
  std::vector<Member> members;
  std::optional<KindFacts> kind;
  /// For the struct of a plugin's settings, their schema as JSON.
  std::string settings_schema;
};

struct Model {
  /// The C++ namespace of the header.
  std::string scope;
  /// If this is set, the header is that package of the SDK, and the other packages are the SDK's too.
  std::string sdk_package;
  /// Each struct comes after those that it contains.
  std::vector<Struct> structs;
};

}  // namespace davit::gen
