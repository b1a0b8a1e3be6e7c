#include "pvcscaling/api/size.hpp"

#include <davit/error.hpp>
#include <davit/quantity.hpp>

#include <utility>

namespace pvcscaling {

std::string format_size(Bytes size) {
  std::string binary = davit::Quantity(size, davit::Quantity::Format::Binary).to_string();
  std::string decimal = davit::Quantity(size).to_string();
  return binary.size() <= decimal.size() ? std::move(binary) : std::move(decimal);
}

Bytes parse_size(const Json& quantity) {
  try {
    return quantity.is_null() ? 0 : davit::Quantity::from_json(quantity).as_int();
  } catch (const davit::Error&) {
    return 0;
  }
}

}  // namespace pvcscaling
