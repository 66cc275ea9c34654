// Every change to sealed evidence must fail `verify`, and nothing that honestly happens to a store may.

#include <atomic>
#include <future>
#include <random>

#include "config/settings.h"
#include "config/text.h"
#include "store/log.h"
#include "tests/proof/proof_sandbox.h"
#include "tests/support/verify_page.h"

namespace tacet::test {
namespace {

class Mutator {
 public:
  /// TACET_TEST_SEED tries other mutations.
  Mutator() : seed_(parseInteger(processVariable("TACET_TEST_SEED").value_or("1")).value()), random_(seed_) {}

  std::size_t below(std::size_t count) { return random_() % count; }
  std::string lastChange() const { return "seed " + std::to_string(seed_) + ": " + change_; }

  /// Alters, drops, swaps, repeats or cuts lines, and half the time mends the chain afterwards.
  Strings mutate(const Strings& honest) {
    Strings lines = honest;
    while (lines == honest) {
      changeOnce(lines);
      if (below(2) == 0) {
        lines = rechained(lines);
        change_ += ", rechained";
      }
    }
    return lines;
  }

 private:
  void changeOnce(Strings& lines) {
    const std::size_t at = below(lines.size());
    const auto place = lines.begin() + static_cast<std::ptrdiff_t>(at);
    const std::size_t kind = below(8);
    change_ = "change " + std::to_string(kind) + " at line " + std::to_string(at + 1);
    if (kind == 0) {
      lines.erase(place);
    } else if (kind == 1) {
      std::swap(lines[at], lines[below(lines.size())]);
    } else if (kind == 2) {
      lines.erase(place, lines.end());
    } else if (place->empty()) {
      return;
    } else if (kind == 3) {
      // After the last line it would be an append, which anyone may make and which counts as unsealed.
      if (at + 1 < lines.size()) lines.insert(place, std::string(*place));
    } else {
      char& byte = (*place)[below(place->size())];
      // A digit for a digit mostly leaves a well-formed record, which only a hash can catch.
      byte = byte >= '0' && byte <= '9' ? static_cast<char>('0' + below(10))
                                        : static_cast<char>('!' + below(94));
    }
  }

  std::int64_t seed_;
  std::mt19937_64 random_;
  std::string change_;
};

class Mutation : public ProofSandbox {
 protected:
  Mutation() : pinned(key()) {
    sealedSession("a", 2);
    sealedSession("gone");
    succeed({"key", "rotate"});
    sealedSession("b", 2);
    succeed({"hold", "add", "--session", "a", "--reason", "case 12"});
    succeed({"erase", "--session", "gone", "--reason", "request 17", "--yes"});
    sealedSession("a");
  }

  /// The second verifier's verdicts, from one process.
  Strings secondOpinions(const Strings& files) const {
    const std::string program =
        "const [script, key, ...files] = process.argv.slice(1);"
        "console.log(JSON.stringify(files.map((file) => "
        "require(script).verifyBundle(fs.readFileSync(file), key))))";
    Strings arguments{"node", "-e", program, sourcePath("scripts/verify-bundle.js"), pinned};
    arguments.insert(arguments.end(), files.begin(), files.end());
    return column(run(arguments).json().root(), "ok");
  }

  void expectAllVerifiersCatchEachMutation(const std::string& name, int count) {
    const JsonDocument first = verdict({name, "--key", pinned});
    const JsonDocument second = run({"node", sourcePath("scripts/verify-bundle.js"), name, pinned}).json();
    ASSERT_EQ(first["ok"].boolean(), true);
    for (const char* member : {"ok", "sessions", "records", "signer", "authenticated"}) {
      EXPECT_EQ(second[member].canonical(), first[member].canonical()) << member;
    }
    EXPECT_EQ(second["opening"]["sha256"].text(), first["opening"]["sha256"].text());

    const Strings honest = linesOf(project + "/" + name);
    Strings files;
    for (int i = 0; i < count; ++i) {
      files.push_back(project + "/mutant" + std::to_string(i));
      writeLines(files.back(), mutator.mutate(honest));
      EXPECT_THAT(reasons({files.back(), "--key", pinned}), Not(isEmpty())) << mutator.lastChange();
    }
    EXPECT_EQ(secondOpinions(files), Strings(count, "false"));

    REQUIRE_OR_SKIP(verifyPageObstacle().empty(), verifyPageObstacle());
    Strings given{pinned, name};
    for (const std::string& file : files) given.insert(given.end(), {pinned, file});
    Strings titles = column(run(verifyPageCommand(given)).json()["shown"], "title");
    ASSERT_EQ(std::ssize(titles), count + 1);
    EXPECT_EQ(titles.front(), "Verified: sealed");
    EXPECT_EQ(std::ranges::count(titles, "Not verified"), count);
  }

  std::string pinned;
  Mutator mutator;
};

TEST_F(Mutation, EveryChangeToASealedStoreIsCaught) {
  const Strings files{layout().ledger(), layout().checkpoint(), logPath(),
                      layout().sessionLog(Identifier::of("b"))};
  for (int i = 0; i < 200; ++i) {
    const std::string& path = files[i % files.size()];
    const Strings honest = linesOf(path);
    writeLines(path, mutator.mutate(honest));
    EXPECT_THAT(reasons(), Not(isEmpty())) << path << ", " << mutator.lastChange();
    writeLines(path, honest);
  }
  EXPECT_THAT(reasons({"--key", pinned, "--require", "sealed"}), isEmpty());
}

TEST_F(Mutation, SealsForgedToFitARewrittenLogAreCaught) {
  const Strings honestLog = linesOf(logPath());
  const Strings honestLedger = linesOf(layout().ledger());
  for (int i = 0; i < 30; ++i) {
    const Strings log = rechained(mutator.mutate(honestLog));
    if (log == honestLog) continue;
    Strings ledger;
    for (const std::string& line : honestLedger) {
      Record record = *decodeRecord(line);
      if (auto* seal = std::get_if<SessionSealed>(&record.body);
          seal != nullptr && seal->sessionId.text() == session) {
        if (seal->length > std::ssize(log)) continue;
        seal->head = leafHash(log[seal->length - 1]);
      }
      ledger.push_back(encodeRecord(record));
    }
    writeLines(logPath(), log);
    writeLines(layout().ledger(), rechained(ledger));
    EXPECT_THAT(reasons(), Not(isEmpty())) << mutator.lastChange();
  }
}

TEST_F(Mutation, AllVerifiersCatchEveryChangeToABundle) {
  succeed({"export", "--all", "-o", "bundle"});
  expectAllVerifiersCatchEachMutation("bundle", 150);
  variables["TACET_DIR"] = root + "/another";
  EXPECT_EQ(run({"node", sourcePath("scripts/verify-bundle.js"), "bundle", key()}).status, 1);
}

TEST_F(Mutation, AllVerifiersCatchEveryChangeToADisclosure) {
  succeed({"prove", "a", "3", "prompt", "-o", "disclosure"}, "CANARY_PROMPT");
  expectAllVerifiersCatchEachMutation("disclosure", 60);
}

class HonestHistory : public ProofSandbox {
 protected:
  /// Kills the command before each change to a file. The store must verify as it lies, and be sealed after
  /// one `settle`.
  void expectCrashesHarmless(const Strings& command, const Strings& pin,
                             const std::function<void()>& alsoCheck) {
    const auto check = [&](const TracedRun& /*run*/) {
      EXPECT_THAT(reasons(pin), isEmpty());
      succeed({"settle"});
      const JsonDocument found = verdict(pin);
      EXPECT_EQ(found["level"].text(), "sealed");
      EXPECT_EQ(found["unfinishedErasures"].integer(), 0);
      alsoCheck();
    };
    const auto changesAFile = [](const Syscall& call) {
      return contains(call.name, "write") || contains(call.name, "rename") || contains(call.name, "unlink");
    };
    injectAtEachFileSyscall(traced(command), InjectedFault::Kill, check, changesAFile);
  }
};

TEST_F(HonestHistory, ACrashAnywhereInTheFirstSeal) {
  REQUIRE_OR_SKIP(canTrace(), "strace cannot trace here");
  turn();
  expectCrashesHarmless({"settle"}, {}, [&] { EXPECT_TRUE(pathExists(layout().signingKey())); });
}

TEST_F(HonestHistory, ACrashAnywhereInARotation) {
  REQUIRE_OR_SKIP(canTrace(), "strace cannot trace here");
  sealedSession("a");
  turn();
  expectCrashesHarmless({"key", "rotate"}, {"--key", key()},
                        [&] { EXPECT_THAT(ledgerActions(), Not(Contains("ledger.seal.refused"))); });
}

TEST_F(HonestHistory, ACrashAnywhereInAnErasureLeavesAllOrNothing) {
  REQUIRE_OR_SKIP(canTrace(), "strace cannot trace here");
  sealedSession("a");
  expectCrashesHarmless({"erase", "--session", "a", "--reason", "request", "--yes"}, {"--key", key()}, [&] {
    const bool ordered = contains(readText(layout().ledger()), "ledger.session.erased");
    for (const std::string& path :
         {logPath(), layout().sessionKey(Identifier::of("a")), layout().runs() + "/cc-a.jsonl"}) {
      EXPECT_EQ(pathExists(path), !ordered) << path;
    }
  });
}

TEST_F(HonestHistory, TornTailsInALogAndTheLedger) {
  sealedSession("a");
  shell("printf '{\"act' | tee -a $TACET_DIR/ledger.jsonl $TACET_DIR/sessions/a.jsonl");
  EXPECT_EQ(verdict({"--require", "sealed"})["tornLogs"].integer(), 2);
  succeed({"key", "rotate"});
  sealedSession("a");
  EXPECT_THAT(reasons({"--require", "sealed"}), isEmpty());
}

TEST_F(HonestHistory, VerifyRunsWhileSessionsAreRecordedSealedAndErased) {
  send("SessionStart");
  std::atomic<bool> writing = true;
  auto reader = std::async(std::launch::async, [&] {
    int runs = 0;
    for (; writing; ++runs) EXPECT_THAT(reasons(), isEmpty());
    return runs;
  });
  for (int round = 0; round < 15; ++round) {
    sealedSession("s" + std::to_string(round % 4));
    if (round % 2 == 1) succeed({"erase", "--session", session, "--reason", "request", "--yes"});
    if (round % 5 == 0) succeed({"key", "rotate"});
  }
  writing = false;
  EXPECT_GT(reader.get(), 1);
}

}  // namespace
}  // namespace tacet::test
