/* A valid shared object that is not a plugin. */

int something_else = 1;
