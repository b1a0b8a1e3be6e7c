// Each function converts an object from v1alpha1 to v1beta1, or the reverse.
#pragma once

#include <davit/json.hpp>

#include <string_view>

namespace sandbox {

void convert_template(davit::Json& object, std::string_view api_version);
void convert_pool(davit::Json& pool, std::string_view api_version);
void convert_claim(davit::Json& claim, std::string_view api_version);

}  // namespace sandbox
