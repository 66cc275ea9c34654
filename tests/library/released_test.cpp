// A program written against release 0.1.0. That it compiles and links is most of the test.

#include <gtest/gtest.h>

#include <filesystem>

// Each header's declarations are checked as soon as it is included, and so before those of later headers.
// clang-format off
#include "declaration_checks.h"
#include "declarations-0.1.0.inc"
#include "every_header.h"
// clang-format on

namespace tacet {
namespace {

TEST(Installed, EveryHeaderWasReleasedOrIsDocumented) {
  const std::string released = readFile(TACET_SOURCE_DIR "/tests/library/declarations-0.1.0.inc").value();
  const std::string manual = readFile(TACET_SOURCE_DIR "/docs/reference/library.md").value();
  int fromTheRelease = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(TACET_INSTALLED_DIR)) {
    if (entry.is_directory()) continue;
    const std::string header = entry.path().lexically_relative(TACET_INSTALLED_DIR);
    if (contains(released, "#include \"" + header + "\"")) {
      ++fromTheRelease;
    } else {
      EXPECT_TRUE(contains(manual, "| `" + header + "` |")) << header;
    }
  }
  EXPECT_EQ(fromTheRelease, 90);
}

TEST(Released, AFailedReadIsOfTheKindFailed) {
  try {
    readFile("/dev/null/below");
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::Failed);
  }
}

TEST(Released, EachTargetIsAMemberOfTheSettings) {
  const Settings settings;
  EXPECT_EQ(joined(std::array{settings.ingest, settings.clickhouse, settings.loki, settings.otlp}, " ",
                   &TargetSettings::name),
            "ingest clickhouse loki otlp");
  EXPECT_EQ(settings.targets().front(), &settings.ingest);
}

}  // namespace
}  // namespace tacet
