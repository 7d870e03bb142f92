/* The yardstick: algorithmic collusion as a careful researcher writes it in C.
 * Two Q-learners set one of 15 prices, until no greedy price has changed for
 * 100,000 rounds. Each state's greedy price is kept, so a row is scanned only
 * when that price's value falls. One thread, no hand vectorisation.
 *
 *   cc -O3 -march=native collusion_baseline.c -o collusion_baseline -lm
 *   ./collusion_baseline RUNS      prints: rounds_per_second mean_profit_gain
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PRICES = 15, STATES = PRICES * PRICES, QUIET = 100000 };
static const double NASH = 1.472927, MONOPOLY = 1.924981, BETA = 4e-6;
static const float ALPHA = 0.15f, DELTA = 0.95f;

static float profit[PRICES][PRICES], q[2][STATES][PRICES];
static int greedy[2][STATES];

static uint64_t counter = 1;
static inline uint64_t draw(void) {
    __uint128_t m = (__uint128_t)(counter += 0xa0761d6478bd642full) * (counter ^ 0xe7037ed1a0b428dbull);
    return (uint64_t)(m >> 64) ^ (uint64_t)m;
}
static inline int below(int n) { return (int)(((draw() >> 32) * (uint64_t)n) >> 32); }

static double profit_at(double own, double other) {
    double e = exp(4 * (2 - own));
    return (own - 1) * e / (e + exp(4 * (2 - other)) + 1);
}

static inline int argmax(const float *row) {
    int best = 0;
    float top = row[0];
    for (int a = 1; a < PRICES; a++) top = row[a] > top ? row[a] : top;
    while (row[best] != top) best++;
    return best;
}

/* Gives the rounds played, and leaves the last state in *last. */
static long learn(int *last) {
    for (int a = 0; a < PRICES; a++) {
        float sum = 0;
        for (int b = 0; b < PRICES; b++) sum += profit[a][b];
        for (int s = 0; s < STATES; s++) q[0][s][a] = q[1][s][a] = sum / PRICES / (1 - DELTA);
    }
    for (int s = 0; s < STATES; s++) greedy[0][s] = greedy[1][s] = argmax(q[0][s]);
    double epsilon = 0x1p32, decay = exp(-BETA);
    int state = below(STATES);
    long rounds = 0;
    for (int quiet = 0; quiet < QUIET; quiet++, rounds++, epsilon *= decay) {
        uint64_t r = draw(), limit = epsilon;
        int price[2] = {(uint32_t)r < limit ? below(PRICES) : greedy[0][state],
                        r >> 32 < limit ? below(PRICES) : greedy[1][state]};
        int next = price[0] * PRICES + price[1];
        for (int i = 0; i < 2; i++) {
            int a = price[i], best = greedy[i][state];
            float *row = q[i][state], old = row[a];
            row[a] += ALPHA * (profit[a][price[1 - i]] + DELTA * q[i][next][greedy[i][next]] - old);
            if (a == best) best = row[a] < old ? argmax(row) : a;
            else if (row[a] > row[best] || (row[a] == row[best] && a < best)) best = a;
            if (best != greedy[i][state]) greedy[i][state] = best, quiet = -1;
        }
        state = next;
    }
    *last = state;
    return rounds;
}

/* The firms' mean profit in the cycle that follows a state. No approach is longer than STATES. */
static double cycle_profit(int state) {
    for (int t = 0; t < STATES; t++) state = greedy[0][state] * PRICES + greedy[1][state];
    double sum = 0;
    int length = 0, first = state;
    do {
        int a = greedy[0][state], b = greedy[1][state];
        sum += (profit[a][b] + profit[b][a]) / 2, length++, state = a * PRICES + b;
    } while (state != first);
    return sum / length;
}

int main(int argc, char **argv) {
    if (argc != 2) return fprintf(stderr, "usage: %s RUNS\n", argv[0]), 2;
    int runs = atoi(argv[1]), state;
    double gap = MONOPOLY - NASH, lowest = NASH - gap / 10, step = 1.2 * gap / (PRICES - 1), rounds = 0, total = 0;
    for (int a = 0; a < PRICES; a++)
        for (int b = 0; b < PRICES; b++) profit[a][b] = profit_at(lowest + a * step, lowest + b * step);
    clock_t start = clock();
    for (int run = 0; run < runs; run++) rounds += learn(&state), total += cycle_profit(state);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    double nash = profit_at(NASH, NASH), monopoly = profit_at(MONOPOLY, MONOPOLY);
    printf("%.4g %.4f\n", rounds / seconds, (total / runs - nash) / (monopoly - nash));
}
