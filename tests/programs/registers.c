volatile struct { int named, other; } port;
int out;

void step(void) {
    if (port.named != port.named) out = 1;
    if (port.other == 3) out = 2;
    if (port.other != port.other) out = 3;
}
