/* Written by icpsat cover. Linked with the program, it runs every test, each in a fresh process:
 *
 *     cc @FLAGS@-ffp-contract=off -fno-strict-aliasing --coverage PROGRAM.c replay.c -lm -ldl && ./a.out
 *
 * A test ends when the program does, or asks for more than the test has. The exit status is 1 if some test
 * crashed or was not read as planned.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef char these_tests_are_for_another_data_model[sizeof(long) == @LONG@ ? 1 : -1];

#define QUOTE(text) #text
#define QUOTED(text) QUOTE(text)
#define SYMBOL(name) __asm__(QUOTED(__USER_LABEL_PREFIX__) #name)
#define VARIABLE(name) extern unsigned char variable_##name[] SYMBOL(name)
/* The library's function, even if the program has something of its own by that name. */
#define LIBRARY(name) (__extension__(__typeof__(&name)) dlsym(RTLD_NEXT, #name))

/* A cycle starts, bits of a variable are written, or an input function returns. */
struct event {
    enum { END, CYCLE, WRITE, RETURN } kind;
    unsigned char *variable;
    unsigned long offset, width;
    uint64_t bits;
};

@START@
@TABLES@

static const struct {
    const char *name;
    const struct event *events;
} replay_tests[] = {
@LIST@
    {0, 0},
};

enum { DONE, ABORTED, CRASHED, ASTRAY };
/* A program that runs on without reading is stopped after so many seconds. */
enum { PATIENCE = 2 };

static const struct event *replay_next;
static volatile sig_atomic_t replay_status = DONE;
static int replay_pipe[2];

/* Tells the parent how the test went, whatever exit status the program chose. */
static void replay_report(void) {
    char status = replay_next->kind != END ? ASTRAY : replay_status;
    if (LIBRARY(write)(replay_pipe[1], &status, 1) != 1) perror("write");
}

/* Ends with exit, so that the counters of gcov are saved. */
static void replay_stop(int signal) {
    replay_status = signal == SIGALRM ? DONE : signal == SIGABRT ? ABORTED : CRASHED;
    exit(0);
}

static void replay_write(void) {
    for (; replay_next->kind == WRITE; replay_next++) {
        unsigned long bit;
        for (bit = 0; bit < replay_next->width; bit++) {
            unsigned long at = replay_next->offset + bit;
            unsigned char *byte = replay_next->variable + at / 8;
            *byte = (*byte & ~(1u << at % 8)) | (replay_next->bits >> bit & 1) << at % 8;
        }
    }
}

#define INPUT(type, name)                                                   \
    __attribute__((weak)) type name(void) {                                 \
        type value;                                                         \
        if (replay_next->kind != RETURN) exit(0);                           \
        memcpy(&value, &replay_next++->bits, sizeof value);                 \
        return value;                                                       \
    }
@INPUTS@

__attribute__((weak)) void reach_error(void) { abort(); }
__attribute__((weak)) void __VERIFIER_error(void) { abort(); }
__attribute__((weak)) void __VERIFIER_assert(int condition) { if (!condition) abort(); }
__attribute__((weak)) void __VERIFIER_assume(int condition) { if (!condition) exit(0); }

/* Returns only if the test is to go on in the program's main. */
static void replay_start(const struct event *events) {
    replay_next = events;
    atexit(replay_report);
    LIBRARY(signal)(SIGALRM, replay_stop);
    LIBRARY(signal)(SIGABRT, replay_stop);
    LIBRARY(signal)(SIGFPE, replay_stop);
    LIBRARY(signal)(SIGSEGV, replay_stop);
    LIBRARY(alarm)(PATIENCE);
#ifdef RUNS_MAIN
    replay_write();
#else
    replay_init();
    while (replay_next->kind == CYCLE) {
        replay_next++;
        replay_write();
        replay_step();
    }
    exit(0);
#endif
}

__attribute__((constructor)) static void replay_all(void) {
    static const char *const outcomes[] = {"done", "done, and the program aborted", "CRASHED", "NOT READ AS PLANNED"};
    int test, failures = 0;
    for (test = 0; replay_tests[test].name; test++) {
        char status = CRASHED;
        pid_t child;
        if (LIBRARY(pipe)(replay_pipe) != 0 || (child = LIBRARY(fork)()) < 0) {
            perror("replay");
            _exit(2);
        }
        if (child == 0) {
            replay_start(replay_tests[test].events);
            return;
        }
        LIBRARY(close)(replay_pipe[1]);
        LIBRARY(waitpid)(child, 0, 0);
        if (LIBRARY(read)(replay_pipe[0], &status, 1) != 1) status = CRASHED;
        LIBRARY(close)(replay_pipe[0]);
        printf("%s: %s\n", replay_tests[test].name, outcomes[(int) status]);
        fflush(stdout);
        failures += status > ABORTED;
    }
    _exit(failures > 0);
}

#ifndef RUNS_MAIN
__attribute__((weak)) int main(void) { return 0; }
#endif
