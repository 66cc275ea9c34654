// tests/fuzz/inputs holds, for each target, its own seeds and every input that once made it fail.

#include "tests/fuzz/targets.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

TEST(FuzzInputs, AllPass) {
  std::size_t passed = 0;
  for (const FuzzTarget& target : fuzzTargets()) {
    for (const std::string& file : filesUnder(sourcePath("tests/fuzz/inputs/" + std::string(target.name)))) {
      EXPECT_NO_THROW(target.run(readText(file))) << file;
      ++passed;
    }
  }
  EXPECT_EQ(passed, filesUnder(sourcePath("tests/fuzz/inputs")).size()) << "a folder names no target";
}

}  // namespace
}  // namespace tacet::test
