/* Just enough JSON for this plugin. When you need more, use a library such as Jansson or cJSON. */
#ifndef JSON_H
#define JSON_H

#include <davit/abi.h>

/* Returns the JSON of a member's value, or an empty string if there is no such member. `object` must be
 * valid JSON, as all from the host is. */
davit_str json_member(davit_str object, const char* key);

/* Returns a JSON string without its quotes. It is still escaped, so it can be pasted into another string. */
davit_str json_inside(davit_str string);

#endif
