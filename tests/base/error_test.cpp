#include "gpumr/host/base/error.hpp"

#include <gtest/gtest.h>

namespace gpumr::testing {

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("潮 a\tb\x1b[2J\xff\xc2\x9b"), "潮 a\\tb\\x1b[2J\\xff\\u009b");
  EXPECT_EQ(printable("潮水潮", 4), "潮水...");
}

TEST(ReadableSize, UsesBinaryUnits) {
  EXPECT_EQ(readable_size(12), "12 bytes");
  EXPECT_EQ(readable_size(16 << 20), "16 MiB");
  EXPECT_EQ(readable_size(1536), "1.5 KiB");
}

}  // namespace gpumr::testing
