/* Each error is reached only through undefined behaviour, or is out of reach only by luck, unless its case says otherwise. */
int table[4], flag;
static int *leak(void) { int local = 1; return &local; }
static int raise_flag(void) { return flag = 1; }

int main(void) {
    int x = __VERIFIER_nondet_int();
#if CASE == 1 /* wrapping would reach it */
    if (x + 1 < x) reach_error();
#elif CASE == 2 /* wrapping would exclude it */
    if (x == 2147483647 && x + 1 == 5) reach_error();
#elif CASE == 3
    if (x == 0 && 7 / x == 3) reach_error();
#elif CASE == 4
    if (x > 31 && 1u << x == 3) reach_error();
#elif CASE == 5
    if (x > 300 && (unsigned char) (float) x == 7) reach_error();
#elif CASE == 6
    if (table[x] != 0) reach_error();
#elif CASE == 7
    table[x] = 1;
    if (flag) reach_error();
#elif CASE == 8
    int y;
    if (x) y = 1;
    if (y != 1) reach_error();
#elif CASE == 9
    if (*leak() != 1) reach_error();
#elif CASE == 10
    union { float f; unsigned u; } nan = { 0.0f / 0.0f };
    if (nan.u >> 31) reach_error();
#elif CASE == 11 /* here a run avoids it */
    int quotient = 100 / x;
    if (x < 1 && x > -2) reach_error();
#elif CASE == 12 /* and here nothing depends on it */
    int sum = x + x;
    if (x > 0 && x < 0) reach_error();
#elif CASE == 13
    if (flag - raise_flag() == 0) reach_error();
#elif CASE == 14 /* a call that leaves the other operand alone */
    if (table[0] - raise_flag() != -1) reach_error();
#endif
}
