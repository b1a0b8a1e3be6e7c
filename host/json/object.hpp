#pragma once

#include "json/shallow_json.hpp"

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

/// Says how to trim an object as it is read, like a client-go TransformFunc. `metadata.managedFields` is
/// always dropped.
struct Transform {
  /// If set, these replace the object's own. The items of a list may lack them, and a metadata-only object
  /// has the kind PartialObjectMetadata.
  std::string api_version;
  std::string kind;
  /// The paths to keep besides the metadata. If this is unset, everything is kept.
  std::optional<std::vector<std::vector<std::string>>> keep;

  /// Returns how many levels deep a `ShallowJson` must be to apply this transform.
  [[nodiscard]] std::size_t levels() const;
};

/// An immutable Kubernetes object, held as compact JSON text with its identifying metadata already extracted.
/// The reference count is intrusive so that a plain pointer can cross the ABI.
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

  /// Throws `Code::Invalid` if the input is not a JSON object, or if its metadata has the wrong types.
  static ObjectPtr read(std::string_view text, const Transform& transform = {});
  static ObjectPtr read(const ShallowJson::Node& node, const Transform& transform);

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
  /// Returns where `text` is in `data_`, and appends it if it is not found there.
  Span intern(std::string_view text);
  void set(Field which, std::string_view text) { fields_[static_cast<std::size_t>(which)] = intern(text); }
  void identify(const ShallowJson::Node& metadata);

  std::string data_;  // The JSON text, followed by those strings of the spans that are not found in it.
  std::array<Span, field_count> fields_;
  std::vector<std::pair<Span, Span>> labels_;
  std::int64_t generation_ = 0;
};

}  // namespace davit::json
