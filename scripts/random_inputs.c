/* Random inputs for check_coverage.py, which fills in the pool of values and lists the input functions.
 *
 * Usage: program RUNS INPUTS. Each run is a process of its own. An abort goes back to the last input and draws
 * it again, so runs get past assumptions such as `x = input(); if (x < 0) abort();`. That is a run of the
 * program only if nothing else was written in between; otherwise it may take more branches, never fewer.
 */
#define _GNU_SOURCE
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double pool[] = {POOL};
static long inputs_left;

static double draw(void) {
    double value = pool[rand() % (sizeof pool / sizeof *pool)];
    if (inputs_left-- <= 0) exit(0);
    switch (rand() % 8) {
    case 0: return value + rand() % 3 - 1;
    case 1: return value * rand() / RAND_MAX;
    case 2: return -value;
    case 3: return rand() % 3;
    case 4: return ldexp(rand() - RAND_MAX / 2, rand() % 64 - 40);
    default: return value;
    }
}

/* Where the last input was asked for. Later calls overwrite its frame, so the top of the stack is kept too. */
static void *last_input[5];
static char *frame, saved[64];

static volatile int at;

__attribute__((constructor)) static void start_runs(int argc, char **argv) {
    for (int run = atoi(argv[1]); run > 0; run--) {
        if (fork() == 0) {
            inputs_left = atol(argv[2]);
            srand(run);
            return;
        }
        wait(0);
    }
    _exit(0);
}

void abort(void) {
    if (!frame) exit(0);
    __builtin_longjmp(last_input, 1);
}

void __assert_fail(void) { exit(0); }

#define INPUT(type, name, cast)                                     \
    type __VERIFIER_nondet_##name(void) {                           \
        frame = __builtin_frame_address(0);                         \
        memcpy(saved, frame - 48, sizeof saved);                    \
        if (__builtin_setjmp(last_input)) {                         \
            for (at = 0; at < (int) sizeof saved; at++) frame[at - 48] = saved[at]; \
        }                                                           \
        return cast draw();                                         \
    }
