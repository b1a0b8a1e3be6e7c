// The Warning Event that the host records, on a plugin's behalf, for an object whose reconcile keeps failing.
#pragma once

#include "json/object.hpp"

#include <davit/abi.h>
#include <davit/json.hpp>

#include <functional>
#include <string_view>

namespace davit::bridge {

/// Returns the ObjectReference by which an Event names an object.
Json reference_to(const json::Object& object);

/// Notes that a plugin has recorded a Warning Event on `object`. In a reconcile, that also stands for the
/// object which is being reconciled.
void note_own_warning(const davit_call& call, const json::Object& object);

/// Returns a function that records the Event for a failed reconcile. It is empty in a plan, if the key names
/// no cached object, if the plugin may not record Events, or if the plugin has itself recorded a Warning for
/// the object or for its controlling owner.
std::function<void()> failure_event(const davit_call& call, std::string_view error);

}  // namespace davit::bridge
