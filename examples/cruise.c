/* A cruise control: a mode switch, a set speed, and a PI controller with a limited integrator. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { OFF, HOLDING, OVERRIDDEN } Mode;

struct {
    float speed; /* km/h */
    bool set, brake, accelerator;
} in;

float throttle; /* 0 to 1 */

static Mode mode;
static float set_speed, integral;
static uint8_t too_fast_for; /* steps */

static float clamp(float x, float low, float high) {
    if (x < low) return low;
    if (x > high) return high;
    return x;
}

void cruise_init(void) {
    mode = OFF;
    set_speed = 30.0f;
}

void cruise_step(void) {
    switch (mode) {
    case OFF:
        if (in.set && !in.brake && in.speed >= 30.0f) {
            set_speed = fminf(roundf(in.speed), 180.0f);
            integral = 0.0f;
            mode = HOLDING;
        }
        break;
    case HOLDING:
    case OVERRIDDEN:
        mode = in.brake ? OFF : in.accelerator ? OVERRIDDEN : HOLDING;
        break;
    default:
        mode = OFF;
    }
    if (mode != HOLDING) {
        throttle = 0.0f;
        too_fast_for = 0;
        return;
    }

    float error = set_speed - in.speed;
    integral = clamp(integral + 0.01f * error, -0.2f, 0.6f);
    throttle = clamp(0.05f * error + integral, 0.0f, 1.0f);

    /* Give up after 40 steps far above the set speed, as on a steep descent. */
    too_fast_for = error < -15.0f ? too_fast_for + 1 : 0;
    if (too_fast_for >= 40) mode = OFF;
    if (set_speed > 200.0f) throttle = 0.0f;
}
