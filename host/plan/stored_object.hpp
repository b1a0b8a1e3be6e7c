// What the API server makes of an object that it is sent. Nothing here does I/O.
#pragma once

#include "api/request.hpp"
#include "client/operation.hpp"
#include "plan/field_owners.hpp"

#include <davit/json.hpp>
#include <davit/key.hpp>

#include <string_view>

namespace davit::plan {

FieldManager manager_of(const client::Operation& operation);

/// Returns the part of an apply's body that counts, which is either its status or all the rest.
Json applied_fields(const api::Resource& resource, const client::Operation& operation);

/// Returns the schema for `FieldOwners`, given that of the kind's CRD, which may be null.
const Json& merge_schema(const api::Resource& resource, const Json& schema);
const Json& merge_schema(const api::Resource& resource, Json&& schema) = delete;

/// Returns `current` with the update or patch of `operation` applied, or for a create its body. `current` is
/// null if there is no such object. Throws the API server's error, such as NotFound or Conflict. Only an
/// apply uses `owners`.
Json apply_operation(const api::Resource& resource, const client::Operation& operation, const Json& current,
                     const Json& schema, const FieldOwners& owners);

/// Returns `object` without the fields that a write to it, or to its status, cannot change. `current` is null
/// for a create.
Json keep_protected_fields(const api::Resource& resource, const Key& key, bool is_status, const Json& current,
                           Json object);

/// Throws the API server's error if the object's name or namespace is not valid.
void check_name(const api::Resource& resource, const Json& object);

/// Throws the API server's error if one of the object's labels is not valid.
void check_labels(const api::Resource& resource, const Json& object);

/// Throws the API server's error if the object has more than one controller.
void check_owners(const api::Resource& resource, const Json& object);

/// Adds the metadata and the status that a new object gets.
void initialise(const api::Resource& resource, std::string_view uid, Json& object);

/// Raises the generation of `object` if it differs from `current` in more than its metadata and status.
void update_generation(const Json& current, Json& object);

}  // namespace davit::plan
