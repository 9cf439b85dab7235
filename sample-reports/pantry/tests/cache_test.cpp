#include "pantry/cache.h"

#include <gtest/gtest.h>

#include <string>

using pantry::Cache;
using pantry::make_policy;

TEST(Cache, ReplacesAValue) {
    Cache<std::string, int> stock(2, make_policy("fifo"));
    stock.put("rice", 1);
    stock.put("rice", 2);
    EXPECT_EQ(stock.get("rice"), 2);
    EXPECT_FALSE(stock.get("salt"));
    EXPECT_EQ(stock.stats().hit_rate(), 0.5);
}

TEST(Cache, Erases) {
    Cache<std::string, int> stock(2, make_policy("fifo"));
    stock.put("rice", 1);
    EXPECT_TRUE(stock.erase("rice"));
}

TEST(Cache, KeepsWhatWasUsedLast) {
    Cache<int, std::string> names(100, make_policy("lru"));
    for (int id = 0; id < 25000; ++id) {
        names.put(id, std::to_string(id));
        ASSERT_EQ(names.get(0), "0");
    }
    EXPECT_EQ(names.stats().evictions(), 24900u);
}
