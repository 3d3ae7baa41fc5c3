/* The functions need no prototypes: the front end knows their types. */
#include <stddef.h>
