// The C program is C++ too, for which the helper has a macro of its own.
#include "../c/vectors.c"
