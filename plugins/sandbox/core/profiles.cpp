#include "sandbox/core/profiles.hpp"

#include "sandbox/core/names.hpp"

#include <davit/defaults.hpp>
#include <davit/error.hpp>
#include <davit/text.hpp>

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <utility>

namespace sandbox {
namespace {

using davit::concat;
using davit::Json;

constexpr std::string_view profile_annotation = "sandbox.cocoonstack.io/runtime";

void fail_if(const std::optional<std::string>& conflict) {
  if (conflict) throw davit::Error(davit::Code::Invalid, *conflict);
}

bool covers(const Json& present, const Json& wanted) {
  const std::string_view effect = present["effect"].as_string();
  return present["key"] == wanted["key"] && (effect.empty() || wanted["effect"] == effect) &&
         (present["operator"] == "Exists" ||
          (wanted["operator"] != "Exists" && present["value"] == wanted["value"]));
}

// A placeholder is expanded only if it is the whole value, so text that merely contains one is not changed.
Json expanded(const Json& value, const Json& pod) {
  if (value == "$(image)") return pod["spec"]["containers"].item(0)["image"].as_string();
  if (value == "$(os)") return davit::lower_case(pod["spec"]["os"]["name"].as_string("linux"));
  if (value == "$(vmName)")
    return vm_name(pod["metadata"]["namespace"].as_string(), pod["metadata"]["name"].as_string());
  return value;
}

void apply_profile(const Json& profile, Json& pod) {
  for (const Json& field : profile["forbids"].items()) {
    if (!pod["spec"][field.as_string()].as_string().empty())
      fail_if(concat("spec.", field.as_string(), " must not be set"));
  }
  if (!profile["runtimeClassName"].as_string().empty()) {
    fail_if(davit::fill_in(pod, {"spec", "runtimeClassName"}, profile["runtimeClassName"]));
  }
  for (const auto& [key, value] : profile["nodeSelector"].members())
    fail_if(davit::fill_in(pod, {"spec", "nodeSelector", key}, value));
  for (const Json& wanted : profile["tolerations"].items()) {
    if (std::ranges::none_of(pod["spec"]["tolerations"].items(),
                             [&](const Json& present) { return covers(present, wanted); })) {
      pod.edit("spec").edit("tolerations").push(wanted);
    }
  }
  for (const auto& [key, value] : profile["annotations"].members()) {
    if (pod["metadata"]["annotations"].contains(key)) continue;
    Json text = expanded(value, pod);
    pod.edit("metadata").edit("annotations").set(key, std::move(text));
  }
}

}  // namespace

Profiles::Profiles(Json profiles, std::string default_name)
    : profiles_(std::move(profiles)), default_name_(std::move(default_name)) {
  if (!profiles_.contains(default_name_))
    fail_if(concat("defaultProfile: there is no profile ", davit::quote(default_name_)));
}

void Profiles::apply(Json& pod) const {
  std::string name(davit::trim(pod["metadata"]["annotations"][profile_annotation].as_string()));
  if (name.empty()) name = pod["spec"]["runtimeClassName"].as_string().empty() ? default_name_ : "standard";
  if (!profiles_.contains(name))
    fail_if(concat("the annotation ", profile_annotation,
                   " names an unknown runtime profile: ", davit::quote(name)));
  try {
    apply_profile(profiles_[name], pod);
  } catch (const davit::Error& error) {
    throw error.within(concat("runtime profile ", name));
  }
}

std::set<std::string, std::less<>> Profiles::annotation_keys() const {
  std::set<std::string, std::less<>> keys;
  for (const auto& [name, profile] : profiles_.members()) {
    for (const auto& [key, value] : profile["annotations"].members()) keys.insert(key);
  }
  return keys;
}

std::string vm_name(std::string_view ns, std::string_view name) {
  std::string stem;
  for (const char letter : concat("sandbox-", ns, "-", name)) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      stem += letter;
    } else if (!stem.ends_with('-')) {
      stem += '-';
    }
  }
  stem = stem.substr(0, 54);
  if (stem.ends_with('-')) stem.pop_back();

  const std::string identity = concat(ns, "/", name);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(identity.data()), identity.size(), digest.data());
  std::uint32_t lead = 0;
  for (const unsigned char byte : std::span(digest).first(4)) lead = lead << 8U | byte;
  return concat(stem, "-", to_hex(lead));
}

}  // namespace sandbox
