// An act on a machine's spool or hooks, and its record in the ledger.

#include "config/text.h"
#include "tests/support/fault_injection.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class RecordedAct : public Sandbox {
 protected:
  RecordedAct() : Sandbox(Medium::Memory) { recordSession(); }

  template <class T>
  std::vector<T> ledgered() const {
    std::vector<T> found;
    for (const Record& record : records(layout().ledger())) {
      if (const T* body = record.as<T>()) found.push_back(*body);
    }
    return found;
  }

  /// Breaks each write of the command in turn, both ways, and settles before it checks.
  void breakEachWrite(Strings command, const std::function<void()>& check) const {
    command.insert(command.begin(), programPath("tacet"));
    const auto writes = [](const Syscall& call) {
      return call.name == "write" || call.name.starts_with("rename") || call.name.starts_with("unlink");
    };
    shell("cd ..; tar cf before.tar store $(find . -name settings.json)");
    for (const InjectedFault fault : {InjectedFault::Kill, InjectedFault::IoError}) {
      shell("cd ..; rm -r store; tar xf before.tar");
      injectAtEachFileSyscall(
          {command, variables, project, root}, fault,
          [&](const TracedRun&) {
            tacet({"settle"});
            check();
          },
          writes);
    }
  }

  bool paused() const { return pathExists(layout().spool() + "/circuit"); }
  bool registered() const { return contains(readFile(root + "/settings.json").value_or(""), "tacet-hook"); }
};

TEST_F(RecordedAct, APauseIsInTheLedgerExactlyIfItHappened) {
  REQUIRE_OR_SKIP(canTrace(), "strace cannot trace here");
  breakEachWrite({"spool", "pause", "--reason", "moving"},
                 [this] { EXPECT_EQ(ledgered<SpoolOperated>().size(), paused() ? 1U : 0U); });
}

TEST_F(RecordedAct, AResumptionIsInTheLedgerExactlyIfItHappened) {
  REQUIRE_OR_SKIP(canTrace(), "strace cannot trace here");
  ASSERT_EQ(tacet({"spool", "pause", "--reason", "moving"}).status, 0);
  breakEachWrite({"spool", "resume", "--acknowledge", "moved"},
                 [this] { EXPECT_EQ(ledgered<SpoolOperated>().size(), paused() ? 1U : 2U); });
}

TEST_F(RecordedAct, RemovingTheHookIsInTheLedgerExactlyIfItHappened) {
  REQUIRE_OR_SKIP(canTrace(), "strace cannot trace here");
  ASSERT_EQ(tacet({"install", "--settings", root + "/settings.json"}).status, 0);
  breakEachWrite({"uninstall", "--settings", root + "/settings.json"},
                 [this] { EXPECT_EQ(ledgered<HooksChanged>().size(), registered() ? 1U : 2U); });
}

TEST_F(RecordedAct, NothingIsDoneWhileTheLedgerCannotBeWritten) {
  shell("cd $TACET_DIR; mv ledger.jsonl kept; mkdir ledger.jsonl");
  EXPECT_EQ(tacet({"spool", "pause", "--reason", "moving"}).status, 1);
  EXPECT_EQ(tacet({"install", "--settings", root + "/settings.json"}).status, 1);
  EXPECT_FALSE(paused() || registered());
}

TEST_F(RecordedAct, ItNamesWhoeverRanTheCommand) {
  variables["LOGNAME"] = "ann";
  tacet({"spool", "pause", "--reason", "moving"});
  variables["SUDO_USER"] = "olga";
  tacet({"install", "--settings", root + "/settings.json"});
  const JsonDocument hold = tacet({"hold", "add", "--all", "--reason", "case", "--json"}).json();
  tacet({"hold", "release", column(hold.root(), "holdId").at(0), "--reason", "closed"});
  tacet({"prune", "--older-than", "0s", "--yes", "--include-undelivered"});
  EXPECT_EQ(ledgered<HoldPlaced>().at(0).actorId.text(), "olga");
  EXPECT_EQ(ledgered<HoldReleased>().at(0).actorId.text(), "olga");
  EXPECT_EQ(ledgered<SessionErased>().at(0).actorId.text(), "olga");
  EXPECT_EQ(ledgered<SpoolOperated>().at(0).actorId.text(), "ann");
  EXPECT_EQ(ledgered<HooksChanged>().at(0).actorId.text(), "olga");
}

}  // namespace
}  // namespace tacet::test
