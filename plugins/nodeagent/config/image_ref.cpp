#include "nodeagent/config/image_ref.hpp"

#include "nodeagent/base/names.hpp"

#include <davit/address.hpp>

#include <algorithm>

namespace nodeagent {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_lower_or_digit(char character) {
  return (character >= 'a' && character <= 'z') || (character >= '0' && character <= '9');
}

/// Returns whether `text` has only letters, digits and "-._", and begins with neither "-" nor ".".
bool is_simple_name(std::string_view text) {
  return !text.empty() && text[0] != '-' && text[0] != '.' && std::ranges::all_of(text, [](char character) {
    return is_lower_or_digit(character) || (character >= 'A' && character <= 'Z') ||
           std::string_view("-._").find(character) != npos;
  });
}

bool is_repository_part(std::string_view part) {
  return is_simple_name(part) && part == davit::lower_case(part) && is_lower_or_digit(part.front()) &&
         is_lower_or_digit(part.back());
}

/// Shortens `text` to the part before index `at`, and returns the part after it.
std::string split_off_suffix(std::string_view& text, std::size_t at) {
  std::string rest(text.substr(at + 1));
  text = text.substr(0, at);
  return rest;
}

}  // namespace

bool is_host_port(std::string_view text) {
  if (const auto colon = text.rfind(':'); colon != npos && !text.ends_with(']')) {
    if (!davit::parse_port(split_off_suffix(text, colon))) return false;
  }
  if (text.size() > 2 && text.starts_with('[') && text.ends_with(']'))
    return text.find_first_not_of("0123456789abcdefABCDEF:.", 1) == text.size() - 1;
  // The host and its port are used as a directory name, which is limited to 255 bytes.
  return is_simple_name(text) && text.size() <= 249;
}

bool is_http_url(std::string_view text) {
  if (!text.starts_with("http://") && !text.starts_with("https://")) return false;
  text.remove_prefix(text.find("//") + 2);
  return is_host_port(text.substr(0, text.find_first_of("/?"))) &&
         std::ranges::all_of(text, [](char character) { return character > ' ' && character <= '~'; });
}

bool is_digest(std::string_view text) {
  const bool sized = (text.starts_with("sha256:") && text.size() == 7 + 64) ||
                     (text.starts_with("sha512:") && text.size() == 7 + 128);
  return sized && text.find_first_not_of("0123456789abcdef", 7) == npos;
}

ImageRef parse_image_ref(std::string_view text) {
  const auto require = [](bool condition, std::string_view part) {
    if (!condition)
      throw Error(Code::Invalid, concat("is not a valid image reference: the ", part, " is malformed"));
  };
  ImageRef reference{.registry = "docker.io", .tag = "latest"};
  if (const auto at = text.find('@'); at != npos) {
    reference.digest = split_off_suffix(text, at);
    require(is_digest(reference.digest), "digest");
  }
  if (const auto colon = text.find_last_of(":/"); colon != npos && text[colon] == ':') {
    reference.tag = split_off_suffix(text, colon);
    require(is_simple_name(reference.tag) && reference.tag.size() <= 128, "tag");
  }
  if (!reference.digest.empty()) reference.tag.clear();

  const std::string_view first = text.substr(0, text.find('/'));
  if (first != text && (first.find_first_of(".:") != npos || first == "localhost")) {
    require(is_host_port(first), "registry");
    if (first != "index.docker.io") reference.registry = first;
    text.remove_prefix(first.size() + 1);
  }
  require(
      !text.empty() && text.size() <= 255 && std::ranges::all_of(davit::split(text, '/'), is_repository_part),
      "repository");
  const bool official = reference.registry == "docker.io" && text.find('/') == npos;
  reference.repository = concat(official ? "library/" : "", text);
  return reference;
}

}  // namespace nodeagent
