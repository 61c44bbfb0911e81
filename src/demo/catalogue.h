/* What the demo shop sells, and what its made-up customers are called. Text is held in arrays,
 * because each pointer would cost every start of the program a relocation. */
#pragma once

#include <stdint.h>

typedef struct {
    char name[28];
    char category[12];
    int price; /* cents */
    int cost;
    int popularity;
    int peak_month;       /* when it sells three times as well, with the months beside; or 0 */
    int discontinued_day; /* counted from the first order; or 0 */
} Product;

enum { PRODUCT_COUNT = 42, NAME_COUNT = 48 };

extern const Product catalogue_products[PRODUCT_COUNT];
extern const char catalogue_given_names[NAME_COUNT][12];
extern const char catalogue_family_names[NAME_COUNT][12];
