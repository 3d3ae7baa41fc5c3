static inline int limit(int x) { return x > LIMIT ? LIMIT : x; }
