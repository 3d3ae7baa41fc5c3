/* The functions need no prototypes: the front end knows their types. */
#include <stddef.h>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
