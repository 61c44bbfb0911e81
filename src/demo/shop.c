#include "demo/shop.h"

#include "base/error.h"
#include "demo/catalogue.h"
#include "demo/dice.h"

enum {
    CUSTOMERS_PER_SCALE = 1200,
    ORDERS_PER_SCALE = 6000,
    FIRST_DAY = 19358, /* Sunday 2023-01-01, counted from 1970 */
    ORDER_DAYS = 1096, /* to the end of 2025 */
    HEAD_START = 365,  /* days of sign-ups before the first order */
    SIGNUP_DAYS = HEAD_START + ORDER_DAYS,
    DAYS_IN_TRANSIT = 3,
    MAX_ITEMS = 5,
};

enum { DICE_CUSTOMER, DICE_SEGMENT, DICE_DAY, DICE_ORDER, DICE_NAMES };

/* The percentages of a table add up to 100. */
typedef struct {
    char text[20];
    unsigned percent;
} Choice;

static const Choice countries[] = {
    {"United States", 34}, {"United Kingdom", 15}, {"Germany", 13}, {"France", 9}, {"Canada", 8},
    {"Japan", 6},          {"Australia", 5},       {"Brazil", 4},   {"India", 4},  {"Nigeria", 2},
};
static const Choice refund_reasons[] = {
    {"changed mind", 38}, {"not as described", 27}, {"damaged", 21}, {"arrived late", 14}};

typedef struct {
    char code[12];
    int percent_off;
} Coupon;

static const Coupon no_coupon = {"", 0}, welcome = {"WELCOME10", 10}, summer = {"SUMMER15", 15},
                    black_friday = {"BLACKFRIDAY", 25};

typedef struct {
    SeedOptions options;
    const Cancel *cancel;
    uint64_t customers;
} Shop;

typedef struct {
    int number; /* from FIRST_DAY */
    int month;
    bool in_black_friday_week;
} Day;

typedef struct {
    int product;
    int quantity;
    int unit_price;
} Item;

typedef struct {
    uint64_t id;
    uint64_t customer;
    int day;
    const char *status;
    const char *channel;
    const char *refund_reason;
    const Coupon *coupon;
    Item items[MAX_ITEMS];
    int item_count;
} Order;

static const char *choose(Dice *dice, const Choice *choices)
{
    for (uint64_t roll = dice_below(dice, 100); roll >= choices->percent; choices++)
        roll -= choices->percent;
    return choices->text;
}

static void add_optional_text(DuckRows *rows, const char *text)
{
    if (text && *text)
        duck_rows_text(rows, text);
    else
        duck_rows_null(rows);
}

static bool is_business(const Shop *shop, uint64_t customer)
{
    Dice dice = dice_for(shop->options.seed, DICE_SEGMENT, customer);
    return dice_percent(&dice, 14);
}

static void add_customer(const Shop *shop, DuckRows *rows, uint64_t id, int signup_day)
{
    /* A prime step visits every pair of names before any comes again. */
    Dice start = dice_for(shop->options.seed, DICE_NAMES, 0);
    uint64_t pair = (dice_below(&start, 1000) + id * 1013) % ((uint64_t)NAME_COUNT * NAME_COUNT);
    char name[32];
    char email[40];
    g_snprintf(name, sizeof name, "%s %s", catalogue_given_names[pair % NAME_COUNT],
               catalogue_family_names[pair / NAME_COUNT]);
    g_snprintf(email, sizeof email, "customer%" G_GUINT64_FORMAT "@example.com", id);

    Dice dice = dice_for(shop->options.seed, DICE_CUSTOMER, id);
    duck_rows_integer(rows, (int64_t)id);
    duck_rows_text(rows, name);
    add_optional_text(rows, dice_percent(&dice, 7) ? NULL : email);
    duck_rows_text(rows, choose(&dice, countries));
    duck_rows_text(rows, is_business(shop, id) ? "business" : "consumer");
    if (id > 1 && dice_percent(&dice, 18))
        duck_rows_integer(rows, (int64_t)dice_skewed(&dice, id - 1) + 1);
    else
        duck_rows_null(rows);
    duck_rows_date(rows, FIRST_DAY + signup_day);
}

/* The customers at the end of a day. Sign-ups triple from the first day to the last. */
static uint64_t signed_up_by(const Shop *shop, int day)
{
    uint64_t days = (uint64_t)day + HEAD_START + 1;
    return shop->customers * days * (days + SIGNUP_DAYS) / SIGNUP_DAYS / SIGNUP_DAYS / 2;
}

static void fill_customers(const Shop *shop, DuckRows *rows)
{
    uint64_t id = 1;
    for (int day = -HEAD_START; day < ORDER_DAYS && !cancel_requested(shop->cancel); day++) {
        for (uint64_t last = signed_up_by(shop, day); id <= last; id++)
            add_customer(shop, rows, id, day);
    }
}

static void fill_products(G_GNUC_UNUSED const Shop *shop, DuckRows *rows)
{
    for (int i = 0; i < PRODUCT_COUNT; i++) {
        const Product *product = &catalogue_products[i];
        duck_rows_integer(rows, i + 1);
        duck_rows_text(rows, product->name);
        duck_rows_text(rows, product->category);
        duck_rows_cents(rows, product->price);
        duck_rows_cents(rows, product->cost);
        if (product->discontinued_day)
            duck_rows_date(rows, FIRST_DAY + product->discontinued_day);
        else
            duck_rows_null(rows);
    }
}

static Day day_at(int number)
{
    GDate date = {0};
    g_date_set_dmy(&date, 1, G_DATE_JANUARY, 2023);
    g_date_add_days(&date, (guint)number);
    int month = (int)g_date_get_month(&date);
    return (Day){number, month, month == G_DATE_NOVEMBER && g_date_get_day(&date) >= 23};
}

/* How busy a day is: by season, by weekday, by the shop's growth and by chance. */
static uint64_t day_weight(const Shop *shop, Day day)
{
    static const uint64_t by_month[] = {80, 74, 86, 92, 98, 108, 112, 96, 94, 100, 118, 165};
    static const uint64_t from_sunday[] = {12, 10, 9, 9, 10, 11, 13};
    Dice dice = dice_for(shop->options.seed, DICE_DAY, (uint64_t)day.number);
    uint64_t weight = by_month[day.month - 1] * from_sunday[day.number % 7] *
                      (uint64_t)(900 + day.number) * (80 + dice_below(&dice, 40)) / 100000;
    return day.in_black_friday_week ? weight * 2 : weight;
}

/* For each product, the demand for it and all before it. */
typedef struct {
    uint64_t up_to[PRODUCT_COUNT];
} Demand;

static Demand demand_on(Day day)
{
    Demand demand;
    uint64_t sum = 0;
    for (int i = 0; i < PRODUCT_COUNT; i++) {
        const Product *product = &catalogue_products[i];
        bool in_season = product->peak_month && (day.month - product->peak_month + 13) % 12 <= 2;
        if (!product->discontinued_day || day.number < product->discontinued_day)
            sum += (uint64_t)product->popularity * (in_season ? 3 : 1);
        demand.up_to[i] = sum;
    }
    return demand;
}

static void roll_items(Dice *dice, const Demand *demand, uint64_t most_units, Order *order)
{
    uint64_t taken = 0;
    for (uint64_t wanted = 1 + dice_skewed(dice, MAX_ITEMS); wanted > 0; wanted--) {
        uint64_t roll = dice_below(dice, demand->up_to[PRODUCT_COUNT - 1]);
        int product = 0;
        for (int i = 0; i < PRODUCT_COUNT; i++)
            product += roll >= demand->up_to[i];
        if (taken >> product & 1)
            continue;
        taken |= (uint64_t)1 << product;
        int price = catalogue_products[product].price * (100 - order->coupon->percent_off) / 100;
        order->items[order->item_count++] =
            (Item){product + 1, 1 + (int)dice_skewed(dice, most_units), price};
    }
}

static void roll_outcome(Dice *dice, Day day, Order *order)
{
    /* The app gains on the web over the years, and what was seen in a store seldom comes back. */
    bool in_store = dice_percent(dice, 17);
    bool in_app = dice_percent(dice, 15 + 45 * (uint64_t)day.number / ORDER_DAYS);
    order->channel = in_store ? "store" : in_app ? "app" : "web";
    order->status = "completed";
    if (!in_store && dice_percent(dice, 4)) {
        order->status = "cancelled";
    } else if (!in_store && day.number >= ORDER_DAYS - DAYS_IN_TRANSIT) {
        order->status = "shipped";
    } else if (dice_percent(dice, in_store ? 2 : 6)) {
        order->status = "refunded";
        order->refund_reason = choose(dice, refund_reasons);
    }
}

static Order roll_order(const Shop *shop, Day day, const Demand *demand, uint64_t id)
{
    Dice dice = dice_for(shop->options.seed, DICE_ORDER, id);
    Order order = {.id = id, .day = day.number, .coupon = &no_coupon};

    /* Those who have just signed up, and a few loyal early customers, buy the most. */
    uint64_t signed_up = signed_up_by(shop, day.number);
    bool newcomer = dice_percent(&dice, 22);
    order.customer = newcomer ? signed_up - dice_skewed(&dice, shop->customers / 30)
                              : 1 + dice_skewed(&dice, signed_up);

    if (day.in_black_friday_week && dice_percent(&dice, 60))
        order.coupon = &black_friday;
    else if (day.month == G_DATE_JULY && dice_percent(&dice, 30))
        order.coupon = &summer;
    else if (newcomer && dice_percent(&dice, 40))
        order.coupon = &welcome;
    roll_outcome(&dice, day, &order);
    roll_items(&dice, demand, is_business(shop, order.customer) ? 6 : 2, &order);
    return order;
}

static void for_each_order(const Shop *shop, DuckRows *rows, void (*add)(DuckRows *, const Order *))
{
    uint64_t all_weight = 0;
    for (int number = 0; number < ORDER_DAYS; number++)
        all_weight += day_weight(shop, day_at(number));

    uint64_t weight = 0;
    uint64_t id = 1;
    for (int number = 0; number < ORDER_DAYS && !cancel_requested(shop->cancel); number++) {
        Day day = day_at(number);
        Demand demand = demand_on(day);
        weight += day_weight(shop, day);
        for (; id <= ORDERS_PER_SCALE * shop->options.scale * weight / all_weight; id++) {
            Order order = roll_order(shop, day, &demand, id);
            add(rows, &order);
        }
    }
}

static void add_order(DuckRows *rows, const Order *order)
{
    int total = 0;
    for (int i = 0; i < order->item_count; i++)
        total += order->items[i].quantity * order->items[i].unit_price;
    duck_rows_integer(rows, (int64_t)order->id);
    duck_rows_integer(rows, (int64_t)order->customer);
    duck_rows_date(rows, FIRST_DAY + order->day);
    duck_rows_text(rows, order->status);
    duck_rows_text(rows, order->channel);
    add_optional_text(rows, order->coupon->code);
    duck_rows_cents(rows, total);
    add_optional_text(rows, order->refund_reason);
}

static void add_items(DuckRows *rows, const Order *order)
{
    for (int i = 0; i < order->item_count; i++) {
        duck_rows_integer(rows, (int64_t)order->id);
        duck_rows_integer(rows, order->items[i].product);
        duck_rows_integer(rows, order->items[i].quantity);
        duck_rows_cents(rows, order->items[i].unit_price);
    }
}

static void fill_orders(const Shop *shop, DuckRows *rows)
{
    for_each_order(shop, rows, add_order);
}

/* The orders are rolled a second time, because an item may be stored only after its order. */
static void fill_order_items(const Shop *shop, DuckRows *rows)
{
    for_each_order(shop, rows, add_items);
}

static bool fill_table(const Shop *shop, DuckWriter *writer, const char *table,
                       void (*fill)(const Shop *, DuckRows *), GError **error)
{
    DuckRows *rows = duck_rows_begin(writer, table, error);
    if (!rows)
        return false;
    fill(shop, rows);
    return duck_rows_end(rows, error) &&
           (!cancel_requested(shop->cancel) || fail(error, ERROR_CANCELLED, "cancelled"));
}

bool shop_fill(DuckWriter *writer, SeedOptions options, const Cancel *cancel, GError **error)
{
    Shop shop = {options, cancel, CUSTOMERS_PER_SCALE * options.scale};
    return fill_table(&shop, writer, "customers", fill_customers, error) &&
           fill_table(&shop, writer, "products", fill_products, error) &&
           fill_table(&shop, writer, "orders", fill_orders, error) &&
           fill_table(&shop, writer, "order_items", fill_order_items, error);
}
