#include "api/identity.hpp"

#include <davit/address.hpp>
#include <davit/text.hpp>

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <algorithm>

namespace davit::api {

std::string new_uuid() {
  return to_string(boost::uuids::random_generator()());
}

std::string new_process_identity() {
  return concat(host_name(), "_", new_uuid());
}

Json host_labels(std::string_view host) {
  // The well-known app.kubernetes.io labels would not do, because Helm and other installers write them too.
  return {{"davit/host", host}};
}

bool belongs_to_host(const Json& object, std::string_view host) {
  const Json labels = host_labels(host);
  return std::ranges::all_of(labels.members(), [&](const Json::Member& label) {
    return object["metadata"]["labels"][label.key] == label.value;
  });
}

}  // namespace davit::api
