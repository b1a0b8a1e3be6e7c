/* A sound shared object that is no plugin. */

int something_else = 1;
