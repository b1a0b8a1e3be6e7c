#include "json.h"

#include <ctype.h>
#include <string.h>

/* Returns the index after the key or value that begins at `at`. */
static size_t skip(davit_str json, size_t at) {
  int depth = 0;
  for (int quoted = 0; at < json.len; ++at) {
    const char c = json.ptr[at];
    if (c == '"') quoted = !quoted;
    if (quoted && c == '\\') ++at;
    if (quoted) continue;
    if (depth == 0 && strchr(":,}", c)) break;
    depth += (c == '{' || c == '[') - (c == '}' || c == ']');
  }
  return at;
}

static davit_str trimmed(davit_str json, size_t from, size_t to) {
  while (from < to && isspace((unsigned char)json.ptr[from])) ++from;
  while (from < to && isspace((unsigned char)json.ptr[to - 1])) --to;
  return (davit_str){json.ptr + from, to - from};
}

davit_str json_member(davit_str object, const char* key) {
  if (object.len == 0 || object.ptr[0] != '{') return (davit_str){"", 0};
  for (size_t at = 1, colon = 0; (colon = skip(object, at)) < object.len && object.ptr[colon] == ':';) {
    const davit_str name = json_inside(trimmed(object, at, colon));
    const size_t end = skip(object, colon + 1);
    if (name.len == strlen(key) && memcmp(name.ptr, key, name.len) == 0)
      return trimmed(object, colon + 1, end);
    at = end + 1;
  }
  return (davit_str){"", 0};
}

davit_str json_inside(davit_str string) {
  return string.len < 2 ? (davit_str){"", 0} : (davit_str){string.ptr + 1, string.len - 2};
}
