/* Just enough JSON for this plugin. When you need more, use a library such as Jansson or cJSON. */
#ifndef JSON_H
#define JSON_H

#include <davit/abi.h>

/* The text of a member's value in an object from the host, whose JSON is valid. It is
 * empty if there is no such member. */
davit_str json_member(davit_str object, const char* key);

/* A string's text without its quotes. It is still escaped, so it can go into another string as it is. */
davit_str json_inside(davit_str string);

#endif
