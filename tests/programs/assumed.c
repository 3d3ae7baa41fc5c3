void abort(void);
static void require(int condition) {
    if (!condition) abort();
}

int main(void) {
    for (int count = 0;; count = 1) {
        int x = __VERIFIER_nondet_int();
        require(x >= 0);
        if (x < 0) count++;
        if (x == 0) count = 1 / x;
    }
}
