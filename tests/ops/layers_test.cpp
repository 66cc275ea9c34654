// scripts/layers, on a small tree that has the project's own list of layers.

#include <gmock/gmock.h>

#include "store/file.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class Layers : public Sandbox {
 protected:
  /// What the script says of a tree whose only include is this one.
  std::string complaintAbout(const std::string& file, const std::string& included) {
    const std::string tree = home + "/tree" + std::to_string(++trees_) + "/";
    for (const char* folder : {"config", "store", "spool", "hook"}) makeFolders(tree + folder);
    makeFolders(parentOf(tree + file));
    makeFolders(tree + "ops");
    writeText(tree + "ops/CMakeLists.txt", readFile(sourcePath("ops/CMakeLists.txt")).value());
    writeText(tree + file, "#include \"" + included + "\"\n");
    const RunResult result = run({sourcePath("scripts/layers"), tree});
    EXPECT_EQ(result.status, result.err.empty() ? 0 : 1);
    return result.err;
  }

 private:
  int trees_ = 0;
};

TEST_F(Layers, AnIncludeMayPointDown) {
  EXPECT_EQ(complaintAbout("ops/cli/commands/a.cpp", "ops/query/index/b.h"), "");
  EXPECT_EQ(complaintAbout("ops/query/a.cpp", "store/proof/b.h"), "");
  EXPECT_EQ(complaintAbout("hook/a.cpp", "store/proof_records.h"), "");
}

TEST_F(Layers, AnIncludeThatPointsUpOrAcrossIsNamed) {
  EXPECT_EQ(complaintAbout("ops/query/a.h", "ops/cli/b.h"),
            "ops/query/a.h:1: ops/query may not include ops/cli/b.h\n");
  for (const auto& [file, included] : {std::pair("ops/mcp/a.cpp", "ops/ui/b.h"),
                                       {"store/a.cpp", "hook/b.h"},
                                       {"hook/a.cpp", "spool/send/b.h"},
                                       {"hook/a.cpp", "store/proof/b.h"},
                                       {"ops/query/a.cpp", "ops/query/../cli/b.h"},
                                       {"ops/unlisted/a.cpp", "store/b.h"}}) {
    EXPECT_THAT(complaintAbout(file, included), ::testing::HasSubstr("may not include")) << included;
  }
}

}  // namespace
}  // namespace tacet::test
