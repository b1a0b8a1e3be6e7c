#pragma once

#include "json/outline.hpp"

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace davit::json {

class Object;
using ObjectPtr = boost::intrusive_ptr<const Object>;

/// What to make of an object's text as it is read. `metadata.managedFields` is always dropped.
struct Shape {
  /// Given, they replace the object's own: list items may lack them, and partial objects have others.
  std::string api_version;
  std::string kind;
  /// The paths to keep beside the metadata. Unset: everything.
  std::optional<std::vector<std::vector<std::string>>> keep;

  /// How many levels of an object its outline must list.
  [[nodiscard]] std::size_t levels() const;
};

/// An immutable object as compact JSON text, with its identity at hand. The count is intrusive so that
/// a plain pointer can cross the ABI.
class Object : public boost::intrusive_ref_counter<Object> {
 public:
  enum class Field : std::uint8_t {
    Text,
    ApiVersion,
    Kind,
    Namespace,
    Name,
    Uid,
    Version,
    DeletionTimestamp,
    OwnerApiVersion,
    OwnerKind,
    OwnerName,
    OwnerUid,
  };
  static constexpr std::size_t field_count = 12;

  /// Throws `Code::Invalid` if it is no JSON object, or its metadata has the wrong types.
  static ObjectPtr read(std::string_view text, const Shape& shape = {});
  static ObjectPtr read(const Outline::Node& node, const Shape& shape);

  [[nodiscard]] std::string_view field(Field which) const noexcept {
    return at(fields_[static_cast<std::size_t>(which)]);
  }
  [[nodiscard]] std::string_view text() const noexcept { return field(Field::Text); }
  [[nodiscard]] std::string_view ns() const noexcept { return field(Field::Namespace); }
  [[nodiscard]] std::string_view name() const noexcept { return field(Field::Name); }
  [[nodiscard]] std::string_view uid() const noexcept { return field(Field::Uid); }
  [[nodiscard]] std::string_view version() const noexcept { return field(Field::Version); }
  [[nodiscard]] std::string_view owner_uid() const noexcept { return field(Field::OwnerUid); }
  [[nodiscard]] std::int64_t generation() const noexcept { return generation_; }
  [[nodiscard]] std::optional<std::string_view> label(std::string_view key) const noexcept;

 private:
  struct Span {
    std::uint32_t offset = 0;
    std::uint32_t length = 0;
  };

  Object() = default;
  [[nodiscard]] std::string_view at(Span span) const noexcept {
    return {data_.data() + span.offset, span.length};
  }
  Span append(std::string_view text);
  void set(Field which, std::string_view text) { fields_[static_cast<std::size_t>(which)] = append(text); }
  void identify(const Outline::Node& metadata);

  std::string data_;  // The text, followed by the unescaped strings that the spans point to.
  std::array<Span, field_count> fields_;
  std::vector<std::pair<Span, Span>> labels_;
  std::int64_t generation_ = 0;
};

}  // namespace davit::json
