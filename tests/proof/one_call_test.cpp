// A call is one act with one number, in every front.

#include <gmock/gmock.h>

#include "config/text.h"
#include "store/log.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using ::testing::HasSubstr;

class OneCall : public Sandbox {
 protected:
  OneCall() {
    shell(
        "git init -q && mkdir old && touch old/a old/b && git add . && git -c user.name=Dev -c "
        "user.email=dev@example.com commit -qm Start");
    send("SessionStart", R"("source":"startup")");
    send("UserPromptSubmit", R"("prompt":"tidy up")");
  }

  void expectActs(std::size_t acts) const {
    EXPECT_EQ(tacet({"events", "--risk", "config", "--json"}).json().root().items().size(), acts);
    EXPECT_THAT(tacet({"report", "-o", "-"}).out, HasSubstr(">" + std::to_string(acts) + " act"));
  }

  /// As release 0.1.0 recorded every scan, and this one does when several calls ran at once.
  void scanFindsDeletions(int records) const {
    std::vector<Body> bodies;
    for (int i = 0; i < records; ++i) {
      const FileChange file{.action = FileAction::Deleted, .path = {sha256(std::to_string(i))}};
      bodies.emplace_back(FilesChanged{.files = {file},
                                       .linkKeyId = Identifier::of("key"),
                                       .risk = Risk::Delete,
                                       .source = ChangeSource::Scan});
    }
    LogWriter(logPath(), Identifier::of(session), Identifier::of("local")).append(bodies, Timestamp::now());
  }

  int proves(Count seq, const char* field, std::string_view text) const {
    return tacet({"prove", session, std::to_string(seq), field}, text).status;
  }
};

TEST_F(OneCall, ItsRequestForPermissionAndItsDeletionsAreTheSameAct) {
  send("PreToolUse", bashCall("a", "sudo rm -rf old"));
  send("PermissionRequest", bashCall("a", "sudo rm -rf old"));
  shell("rm -rf old");
  send("PostToolUse", bashCall("a", "sudo rm -rf old"));
  send("Stop");
  expectActs(1);
  scanFindsDeletions(2);
  expectActs(1);
}

TEST_F(OneCall, WhatNoCallAccountsForIsOneActOfItsOwn) {
  send("PermissionRequest", bashCall("a", "terraform destroy"));
  expectActs(1);
  send("PostToolUse", bashCall("a", "terraform destroy"));
  expectActs(1);
  send("PermissionDenied", bashCall("b", "sudo rm -rf old"));
  scanFindsDeletions(3);
  expectActs(3);
}

TEST_F(OneCall, EveryFrontPrintsTheSeqThatProvesBothItsInputAndItsOutput) {
  send("PreToolUse", bashCall("a", "sudo rm -rf old"));
  shell("rm -rf old");
  send("PostToolUse", bashCall("a", "sudo rm -rf old") + R"(,"tool_response":{"stdout":"gone"})");
  send("Stop");
  const Count seq = *show()["toolCalls"].at(0)["seq"].integer();
  const std::string number = std::to_string(seq);
  const JsonDocument events = tacet({"events", "--tool", "Bash", "--json"}).json();
  EXPECT_EQ(column(events.root(), "callSeq"), Strings(2, number));
  EXPECT_EQ(column(events.root(), "seq"), (Strings{number, std::to_string(seq + 1)}));
  EXPECT_THAT(tacet({"events", "--risk", "destructive"}).out, HasSubstr("  " + number + "  "));
  EXPECT_EQ(column(tacet({"who", "old/a", "--json"}).json().root(), "callSeq"), Strings{number});
  EXPECT_THAT(tacet({"query", "{ hooks { callSeq } }"}).out, HasSubstr(number));
  EXPECT_THAT(tacet({"report", "-o", "-"}).out, HasSubstr(">" + number + "</td></tr>"));
  const std::string csv = tacet({"export", "--all", "--format", "csv", "-o", "-"}).out;
  for (const std::string_view row : split(csv, '\n'))
    EXPECT_EQ(row.ends_with("," + number + ",data_destroyed privilege_raised,,,\r"),
              contains(row, "agent.tool."))
        << row;

  for (const Count given : {seq, seq + 1}) {
    EXPECT_EQ(proves(given, "input", R"({"command":"sudo rm -rf old"})"), 0);
    EXPECT_EQ(proves(given, "output", R"({"stdout":"gone"})"), 0);
    EXPECT_EQ(proves(given, "output", R"({"stdout":"kept"})"), 1);
    EXPECT_EQ(proves(given, "prompt", "tidy up"), 2);
  }
  writeText(root + "/output", R"({"stdout":"gone"})");
  tacet({"prove", session, number, "output", "-o", root + "/fact"}, readText(root + "/output"));
  EXPECT_EQ(tacet({"verify", root + "/fact", "--text", root + "/output"}).status, 0);
}

TEST_F(OneCall, ProveSaysWhenItsInputChangedAndKeepsCallsWithOneIdApart) {
  for (const char* command : {"make", "make test"}) {
    send("PreToolUse", bashCall("call_1", command));
    send("PostToolUse", bashCall("call_1", command) + R"(,"tool_response":)" + jsonString(command));
  }
  send("PreToolUse", bashCall("toolu_rewritten", "rm -rf /"));
  send("PostToolUse", bashCall("toolu_rewritten", "true"));
  const JsonDocument shown = show();
  const auto seqOf = [&shown](std::size_t call) { return *shown["toolCalls"].at(call)["seq"].integer(); };
  EXPECT_EQ(proves(seqOf(0), "output", "make"), 0);
  EXPECT_EQ(proves(seqOf(0), "output", "make test"), 1);
  EXPECT_EQ(proves(seqOf(1), "output", "make test"), 0);
  const std::string asked = R"({"command":"rm -rf /"})";
  EXPECT_THAT(tacet({"prove", session, std::to_string(seqOf(2)), "input"}, asked).out,
              HasSubstr("of the same call holds another"));
  EXPECT_EQ(proves(seqOf(2) + 1, "input", asked), 1);
}

}  // namespace
}  // namespace tacet::test
