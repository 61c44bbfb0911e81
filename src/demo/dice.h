/* Seeded chance in whole numbers alone, so that every machine rolls the same. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Dice;

/* The SplitMix64 generator. */
static inline uint64_t dice_next(Dice *dice)
{
    uint64_t bits = dice->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

/* Dice of their own for one thing, so that it can be worked out again and need not be kept. */
static inline Dice dice_for(uint64_t seed, uint64_t kind, uint64_t number)
{
    Dice mixer = {seed};
    mixer.state = dice_next(&mixer) ^ (kind << 56 | number);
    return (Dice){dice_next(&mixer)};
}

/* From 0 to `limit` - 1, for a limit under 2^32. */
static inline uint64_t dice_below(Dice *dice, uint64_t limit)
{
    return (dice_next(dice) >> 32) * limit >> 32;
}

/* The same, with small numbers far likelier than large ones. */
static inline uint64_t dice_skewed(Dice *dice, uint64_t limit)
{
    return dice_below(dice, dice_below(dice, limit) + 1);
}

static inline bool dice_percent(Dice *dice, uint64_t percent)
{
    return dice_below(dice, 100) < percent;
}
