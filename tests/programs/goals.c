#include "limit.h"

struct { int a, b; } in;
int out;

void step(void) {
    if (in.a > 0 && (in.b > 0 || in.a < 0)) out = limit(in.b);
}

void never_called(void) {
    if (out) out = 0;
}
