#include "config/text.h"
#include "tests/support/repository_sandbox.h"

namespace tacet::test {
namespace {

class RepositoryNames : public RepositorySandbox {
 protected:
  /// A session edits `a` while the remote is git.example:old/shop.
  RepositoryNames() {
    shell("git remote add origin git@git.example:old/shop.git");
    session = "before";
    send("SessionStart");
    prompt();
    edit("a", "echo agent > a");
    send("Stop");
    shell("git commit -qam Change");
  }

  /// Runs tacet in a folder under the sandbox's root.
  std::string in(const std::string& folder, const std::string& arguments) const {
    return shell("cd " + folder + " && " + programPath("tacet") + " " + arguments);
  }
  Strings who(const std::string& folder = ".") const {
    return column(JsonDocument(in(folder, "who a --json")).root(), "sessionId");
  }
};

TEST_F(RepositoryNames, EvidenceOutlivesARenamedRemote) {
  shell("git remote set-url origin https://git.example/new/store.git");
  EXPECT_EQ(who(), Strings{"before"});
  EXPECT_EQ(column(tacet({"coverage", "--json"}).json()["files"], "status"), Strings{"exact"});
  EXPECT_EQ(tacet({"sessions", "--project", ".", "--json"}).json().root().at(0)["sessionId"].text(),
            "before");
  EXPECT_TRUE(contains(in(".", "show before"), "modified file a")) << in(".", "show before");
}

TEST_F(RepositoryNames, AnotherCloneFindsItThroughAnAlias) {
  shell("git clone -q . ../aliased; git -C ../aliased remote set-url origin work-alias:old/shop");
  EXPECT_EQ(who("../aliased"), Strings{"before"});
}

TEST_F(RepositoryNames, AShallowCloneStillFindsItByTheRemote) {
  shell("git clone -q --depth 1 \"file://$PWD\" ../shallow");
  const RunResult unknown = tacet({"who", root + "/shallow/a"});
  EXPECT_EQ(unknown.status, 1);
  EXPECT_TRUE(contains(unknown.out, "is unknown") && contains(unknown.err, "git fetch --unshallow"))
      << unknown.out << unknown.err;
  EXPECT_TRUE(contains(in("../shallow", "who b"), "No recorded session changed b"));
  shell("git -C ../shallow remote set-url origin https://git.example/old/shop");
  EXPECT_EQ(who("../shallow"), Strings{"before"});
}

TEST_F(RepositoryNames, AShallowCloneThatSessionsKnowDoubtsOnlyNamesOfItsOwnFirstCommit) {
  const auto workIn = [this](const std::string& folder, const std::string& file) {
    cwd = project = root + "/" + folder;
    session = folder;
    send("SessionStart");
    prompt();
    edit(file, "echo later > " + file);
    send("Stop");
    shell("git commit -q --allow-empty -m More; git clone -q --depth 1 \"file://$PWD\" ../shallow-" + folder +
          "; git -C ../shallow-" + folder + " remote set-url origin \"$(git remote get-url origin)\"");
    return tacet({"who", root + "/shallow-" + folder + "/a"}).status;
  };
  shell(
      "git clone -q . ../renamed; git -C ../renamed remote set-url origin git.example:new/shop; "
      "git init -q ../blog; cd ../blog; git commit -q --allow-empty -m Blog; git remote add origin "
      "git.example:blog");
  EXPECT_EQ(workIn("renamed", "c"), 1);
  EXPECT_EQ(workIn("blog", "c"), 0);
}

TEST_F(RepositoryNames, AnUnrelatedRepositoryInTheSameFolderGainsNothing) {
  shell(
      "rm -rf .git; git init -q; git add a; git commit -qm Other; git remote add origin "
      "git.example:old/blog");
  EXPECT_EQ(who(), Strings{});
}

TEST_F(RepositoryNames, RecordsThatNameNoRootAreFoundInTheirOwnClone) {
  shell("rm -rf .git; git init -q; git remote add origin git.example:old/young");
  session = "young";
  send("SessionStart");
  edit("a", "echo young > a");
  EXPECT_TRUE(bodies<RepositoryIdentified>().empty());
  shell("git add a; git commit -qm First; git remote set-url origin git.example:new/grown");
  EXPECT_EQ(who(), Strings{"young"});
}

TEST_F(RepositoryNames, GitIsAskedForTheRootOncePerClone) {
  session = "later";
  variables["PATH"] = root;
  send("SessionStart");
  for (int i = 0; i < 2; ++i) send("Stop");
  ASSERT_EQ(bodies<RepositoryIdentified>().size(), 1U);
  const Digest noted = bodies<RepositoryIdentified>().front().root;
  session = "before";
  EXPECT_EQ(bodies<RepositoryIdentified>().at(0).root, noted);
}

TEST_F(RepositorySandbox, GitIsAskedForTheBranchWhereHeadIsAStandIn) {
  // What git does in a reftable repository, which older versions cannot make.
  writeText(root + "/bin/git",
            "#!/bin/sh\ncase \"$*\" in *symbolic-ref*) echo refs/heads/topic;; *) exit 1;; esac\n");
  shell("chmod +x " + root + "/bin/git; echo 'ref: refs/heads/.invalid' > .git/HEAD");
  variables["PATH"] = root + "/bin";
  send("SessionStart");
  EXPECT_EQ(bodies<SessionStarted>().back().branch, linkKey().digest(Linkable::Branch, "topic"));
}

TEST_F(RepositorySandbox, TheSessionThatMakesTheFirstCommitIsFoundAfterARename) {
  shell("rm -rf .git; git init -q; git remote add origin git@git.example:old/shop.git");
  send("SessionStart");
  turn("echo agent >new");
  turn("git add -A; git commit -qm First");
  shell("git remote set-url origin git@git.example:new/store.git; git clone -q . ../second");
  const std::string answer = shell("cd ../second && " + programPath("tacet") + " who new --json");
  EXPECT_EQ(column(JsonDocument(answer).root(), "sessionId"), Strings{session});
}

}  // namespace
}  // namespace tacet::test
