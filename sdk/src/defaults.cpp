#include <davit/defaults.hpp>

#include <davit/text.hpp>

namespace davit {

std::optional<std::string> fill_in(Json& object, std::initializer_list<std::string_view> path,
                                   const Json& value) {
  Json* field = &object;
  for (const std::string_view step : path) field = &field->edit(step);
  if (field->is_null()) *field = value;
  if (*field == value) return std::nullopt;
  return concat(join(path, "."), " is set to something other than ", value.dump());
}

}  // namespace davit
