/* The yardstick for learners who make one move for all neighbours: plain C on one thread, with a fast
 * generator, a table of neighbours and no vectorisation by hand.
 *
 * Q-learners on a torus of SIDE x SIDE play the weak dilemma with T = 1.02, all at once. Each is paid the sum
 * over its four neighbours, and sees its own move and how many of them cooperated. The learning rate is 0.1,
 * the discount 0.9 and epsilon 0.02. Values start at 0, ties go to cooperating, and first moves are random.
 *
 *   cc -O3 -march=native learning_baseline.c -o learning_baseline -lm
 *   ./learning_baseline SIDE ROUNDS     prints: updates_per_second cooperation_in_second_half
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const double TEMPTATION = 1.02, EPSILON = 0.02;
static const float RATE = 0.1f, DISCOUNT = 0.9f;

static uint64_t counter = 1;
static inline uint64_t draw(void) {
    __uint128_t m = (__uint128_t)(counter += 0xa0761d6478bd642full) * (counter ^ 0xe7037ed1a0b428dbull);
    return (uint64_t)(m >> 64) ^ (uint64_t)m;
}

static int size, (*neighbors)[4];
static uint8_t *cooperates, *state;
static float (*values)[10][2];

static inline int cooperators(int agent) {
    const int *near = neighbors[agent];
    return cooperates[near[0]] + cooperates[near[1]] + cooperates[near[2]] + cooperates[near[3]];
}

static void play_round(void) {
    for (int agent = 0; agent < size; agent++) {
        uint64_t bits = draw();
        int greedy = values[agent][state[agent]][1] >= values[agent][state[agent]][0];
        cooperates[agent] = (bits >> 32) < (uint64_t)(EPSILON * 0x1p32) ? bits & 1 : greedy;
    }
    for (int agent = 0; agent < size; agent++) {
        int around = cooperators(agent), next = 5 * cooperates[agent] + around;
        float payoff = around * (cooperates[agent] ? 1 : TEMPTATION);
        float *value = &values[agent][state[agent]][cooperates[agent]], *ahead = values[agent][next];
        *value += RATE * (payoff + DISCOUNT * (ahead[0] > ahead[1] ? ahead[0] : ahead[1]) - *value);
        state[agent] = next;
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return fprintf(stderr, "usage: %s SIDE ROUNDS\n", argv[0]), 2;
    int side = atoi(argv[1]), rounds = atoi(argv[2]);
    size = side * side;
    neighbors = malloc(size * sizeof *neighbors), values = calloc(size, sizeof *values);
    cooperates = malloc(size), state = malloc(size);
    for (int agent = 0; agent < size; agent++) {
        int x = agent % side, y = agent / side, *near = neighbors[agent];
        near[0] = y * side + (x + 1) % side, near[1] = y * side + (x + side - 1) % side;
        near[2] = (y + 1) % side * side + x, near[3] = (y + side - 1) % side * side + x;
        cooperates[agent] = draw() & 1;
    }
    for (int agent = 0; agent < size; agent++) state[agent] = 5 * cooperates[agent] + cooperators(agent);
    double cooperation = 0;
    clock_t began = clock();
    for (int round = 0; round < rounds; round++) {
        play_round();
        int count = 0;
        for (int agent = 0; agent < size; agent++) count += cooperates[agent];
        if (round >= rounds / 2) cooperation += (double)count / size / (rounds - rounds / 2);
    }
    printf("%.3e %.4f\n", (double)size * rounds * CLOCKS_PER_SEC / (clock() - began), cooperation);
}
