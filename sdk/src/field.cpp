#include <davit/field.hpp>

#include <davit/text.hpp>

#include <algorithm>

namespace davit {

Field Field::operator[](std::string_view key) const {
  expect(value_->is_object(), "a mapping");
  return Field((*value_)[key], concat(path_, path_.empty() ? "" : ".", key));
}

std::vector<Field> Field::items(std::size_t most) const {
  expect(value_->is_array(), "a list");
  if (value_->size() > most) refuse(concat("must have at most ", most, " items"));
  std::vector<Field> all;
  all.reserve(value_->size());
  for (const Json& item : value_->items()) all.emplace_back(item, concat(path_, "[", all.size(), "]"));
  return all;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
  expect(value_->is_object(), "a mapping");
  std::vector<std::pair<std::string, Field>> all;
  all.reserve(value_->size());
  for (const Json::Member& member : value_->members()) all.emplace_back(member.key, (*this)[member.key]);
  return all;
}

std::string Field::text(std::string_view fallback) const {
  expect(value_->is_string(), "a string");
  return std::string(value_->as_string().empty() ? fallback : value_->as_string());
}

std::string Field::required_text() const {
  std::string value = text();
  require(!value.empty(), "is required");
  return value;
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> all;
  all.reserve(value_->size());
  for (const Field& item : items()) all.push_back(item.text());
  return all;
}

std::string Field::one_of(std::initializer_list<std::string_view> choices) const {
  std::string value = text();
  if (!value.empty() && std::ranges::find(choices, value) == choices.end())
    refuse(concat("must be ", join(choices, " or ")));
  return value;
}

bool Field::flag(bool fallback) const {
  expect(value_->is_bool(), "true or false");
  return value_->as_bool(fallback);
}

std::int64_t Field::natural(std::int64_t fallback) const {
  expect(value_->is_int() && value_->as_int() >= 0, "an integer that is not negative");
  return value_->as_int(fallback);
}

void Field::refuse(std::string_view cause) const {
  throw Error(Code::Invalid, concat(path_.empty() ? "the document" : path_, ": ", cause));
}

void Field::expect(bool holds, std::string_view type) const {
  if (present() && !holds) refuse(concat("must be ", type));
}

}  // namespace davit
