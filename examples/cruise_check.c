/* Two requirements on cruise.c. With -DSPEED_KNOWN, they assume that the sensor works. */
#include <assert.h>
#include <stdbool.h>

extern struct {
    float speed;
    bool set, brake, accelerator;
} in;
extern float throttle;
void cruise_init(void), cruise_step(void);

int main(void) {
    cruise_init();
    for (;;) {
        in.speed = __VERIFIER_nondet_float();
#ifdef SPEED_KNOWN
        __VERIFIER_assume(in.speed >= 0.0f && in.speed <= 250.0f);
#endif
        in.set = __VERIFIER_nondet_bool();
        in.brake = __VERIFIER_nondet_bool();
        in.accelerator = __VERIFIER_nondet_bool();
        cruise_step();
        assert(throttle >= 0.0f && throttle <= 1.0f);
        assert(!in.brake || throttle == 0.0f);
    }
}
