#include <gtest/gtest.h>

#include "initials.h"

TEST(Initials, SmallLetters) {
    EXPECT_EQ(initials("ada lovelace"), "AL");
}
