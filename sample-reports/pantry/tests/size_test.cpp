#include "pantry/size.h"

#include <gtest/gtest.h>

TEST(Size, Parses) {
    EXPECT_EQ(pantry::parse_size("512"), 512u);
    EXPECT_EQ(pantry::parse_size("64k"), 65536u);
}

TEST(Size, RefusesOtherText) {
    EXPECT_FALSE(pantry::parse_size("lots"));
    EXPECT_FALSE(pantry::parse_size("3x"));
}

TEST(Size, Formats) {
    EXPECT_EQ(pantry::format_size(3 << 20), "3M");
}
