#include "config/text.h"
#include "hook/worktree/repository.h"
#include "tests/support/repository_sandbox.h"

namespace tacet::test {
namespace {

class Edits : public RepositorySandbox {
 protected:
  Edits() { prompt(); }

  Digest content(std::string_view bytes) const { return linkKey().digest(Linkable::Content, bytes); }
  FileChange lastChange() const { return bodies<FilesChanged>().back().files.at(0); }
  Strings who(const std::string& path) const {
    return column(tacet({"who", path, "--json"}).json().root(), "action");
  }
};

TEST_F(Edits, EachEditingToolDigestsTheRawBytesBeforeAndAfter) {
  std::string before = "1\n";
  for (const std::string& tool : Strings{"Edit", "MultiEdit", "Write", "NotebookEdit"}) {
    edit("a", R"(printf '\377\r\n)" + tool + "' >a", tool);
    const std::string after = "\xff\r\n" + tool;
    EXPECT_EQ(lastChange().before, content(std::exchange(before, after))) << tool;
    EXPECT_EQ(lastChange().after, content(after)) << tool;
  }
  send("Stop");
  EXPECT_EQ(changes(), Strings(4, "modified a"));
}

TEST_F(Edits, ANewFileInANewFolderIsCreatedOnce) {
  edit("x/y/new", "mkdir -p x/y; head -c 5000000 /dev/zero >x/y/new", "Write");
  send("Stop");
  EXPECT_EQ(changes({"x/y/new"}), Strings{"created x/y/new"});
  EXPECT_EQ(lastChange().after, content(std::string(5'000'000, '\0')));
  EXPECT_EQ(gaps(), Strings{});
}

TEST_F(Edits, AnEditThatFailedOrChangedNothingIsNoChange) {
  const std::string members = R"("tool_name":"Edit","tool_use_id":"x","tool_input":{"file_path":"a"})";
  send("PreToolUse", members);
  send("PostToolUseFailure", members + R"(,"error":"no")");
  edit("b", "echo 2 >b");
  send("Stop");
  EXPECT_EQ(changes(), Strings{});
}

TEST_F(Edits, AFifoADeviceAndAHugeFileAreNotReadAndAreGaps) {
  shell("mkfifo ../fifo; truncate -s 1073741825 ../huge");
  for (const std::string& path : Strings{root + "/fifo", "/dev/zero", root + "/huge"}) {
    edit(path, "true");
    EXPECT_FALSE(lastChange().after);
  }
  EXPECT_EQ(gaps(), Strings(3, "file_unread"));
}

TEST_F(Edits, AFileHasOneNameWhereverItWasSeen) {
  shell("ln -s project ../link; git worktree add -q ../tree");
  edit(root + "/link/sub/../sub/c", "echo edit >sub/c");
  edit(root + "/tree/sub/c", "echo other >../tree/sub/c");
  cwd = root + "/link/sub";
  shell("echo scan >sub/c");
  send("Stop");
  EXPECT_EQ(changes(), Strings(3, "modified sub/c"));
  EXPECT_EQ(tacet({"sessions", "--json"}).json().root().at(0)["filesChanged"].integer(), 1);
  EXPECT_EQ(who("sub/c"), Strings(3, "modified"));
  EXPECT_EQ(who("../tree/sub/c"), Strings(3, "modified"));
}

TEST_F(Edits, WhoFindsDeletedFilesAndFilesOutsideButNotNamesakes) {
  edit(root + "/outside", "echo 1 >../outside");
  shell("rm -r sub; git init -q ../other; mkdir ../other/sub");
  send("Stop");
  shell("git remote add origin git@host.example:team/app.git");
  EXPECT_EQ(who("sub/c"), Strings{"deleted"});
  EXPECT_EQ(who("../outside"), Strings{"created"});
  EXPECT_EQ(who("../other/sub/c"), Strings{});
  const JsonDocument answer = tacet({"who", "sub/c", "--json"}).json();
  EXPECT_EQ(column(answer.root(), "sessionId"), Strings{session});
  EXPECT_EQ(column(answer.root(), "actorId"), Strings{"local_developer"});
}

TEST_F(Edits, ASessionUnderAnotherLinkKeyIsUnsearchableNotUnmatched) {
  writeText(root + "/team.key", "a-shared-secret-of-some-length\r\n");
  variables["TACET_LINK_KEY_FILE"] = root + "/team.key";
  edit("a", "echo x >a");
  EXPECT_EQ(who("a"), Strings{"modified"});
  variables.erase("TACET_LINK_KEY_FILE");
  const RunResult result = tacet({"who", "a"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, "Whether an agent changed a is unknown: evidence is missing.\n");
  EXPECT_TRUE(contains(result.err, "unsearchable")) << result.err;
}

TEST(Remote, SshAndHttpsSpellingsAreOneRepository) {
  for (const char* url : {"https://user:to@ken@Host.example/team/app.git", "git@host.example:team/app.git",
                          "ssh://git@host.example:2222/team/app/", "https://host.example/team/app?token=1"}) {
    EXPECT_EQ(normalisedRemote(url), "host.example/team/app") << url;
  }
}

}  // namespace
}  // namespace tacet::test
