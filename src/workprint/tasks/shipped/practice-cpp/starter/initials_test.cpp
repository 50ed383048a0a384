#include <gtest/gtest.h>

#include "initials.h"

TEST(Initials, ThreeWords) {
    EXPECT_EQ(initials("Ada King Lovelace"), "AKL");
}
