#include <gmock/gmock.h>

#include "tests/limits/texts.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Pair;

class Commands : public Sandbox {
 protected:
  /// Expects that status, and returns all that was printed.
  std::string said(const Strings& arguments, int status) const {
    const RunResult result = tacet(arguments);
    EXPECT_EQ(result.status, status) << arguments.front() << ": " << result.err;
    return result.out + result.err;
  }

  static void writePadded(const std::string& path, std::string text, std::size_t size) {
    text.resize(size, '\n');
    writeText(path, text);
  }

  const std::string config = home + "/.config/tacet/config.toml";
  const std::string file = project + "/file";
};

TEST_F(Commands, AConfigFileOfOverOneMebibyteIsRefused) {
  writePadded(config, "tenant_id = 'a'", 1 << 20);
  said({"sessions"}, 0);
  writePadded(config, "tenant_id = 'a'", (1 << 20) + 1);
  EXPECT_THAT(said({"sessions"}, 2), HasSubstr("at most 1 MiB"));
}

TEST_F(Commands, ADeeplyDottedKeyIsRefusedAndCaptureGoesOn) {
  writeText(config, numbered("a.", 2000) + "a = 1");
  EXPECT_THAT(said({"sessions"}, 2), HasSubstr("unknown setting"));
  for (const int dots : {2001, 400'000}) {
    writeText(config, numbered("a.", dots) + "a = 1");
    const RunResult result = hook(payload("SessionStart"));
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr("at most 2,000 dots"));
  }
}

TEST_F(Commands, EachNumericSettingNamesItsRange) {
  for (const auto& [name, most] : std::map<std::string, Count>{{"TACET_SCAN_TIMEOUT_MS", 20'000},
                                                               {"TACET_RETENTION_MIN_DAYS", 36'500},
                                                               {"TACET_INGEST_TIMEOUT_MS", 30'000},
                                                               {"TACET_SPOOL_HARD_BATCHES", 10'000},
                                                               {"TACET_SPOOL_HARD_BYTES", 10'000'000'000}}) {
    variables[name] = std::to_string(most + 1);
    EXPECT_THAT(hook(payload("SessionStart")).err, HasSubstr("from 1 to " + std::to_string(most))) << name;
    variables[name] = std::to_string(most);
    send("SessionStart");
  }
}

TEST_F(Commands, ALinkKeyHasFrom24To4096Bytes) {
  variables["TACET_LINK_KEY_FILE"] = file;
  for (const auto& [size, status] : std::map<std::size_t, int>{{23, 2}, {24, 0}, {4096, 0}, {4097, 2}}) {
    writeText(file, std::string(size, 'k'));
    said({"sessions"}, status);
  }
}

TEST_F(Commands, AClientsSettingsPastALimitAreLeftAlone) {
  const Strings install{"install", "--settings", file};
  writePadded(file, "{}", (8 << 20) + 1);
  EXPECT_THAT(said(install, 1), HasSubstr("at most 8 MiB"));
  writeText(file, "{" + numbered(R"("k#":0,)", 19'999) + R"("last":0})");
  EXPECT_THAT(said(install, 1), HasSubstr("more than 20,000 objects and members; it was left as it is"));
  writeText(file, "{" + numbered(R"("k#":0,)", 1000) + R"("allow":[)" + numbered(R"("#",)", 30'000) + "0]}");
  said(install, 0);
}

TEST_F(Commands, EachNumericOptionNamesItsRange) {
  EXPECT_THAT(said({"mcp", "--page-bytes", "4095"}, 2), HasSubstr("from 4096 to 268435456"));
  EXPECT_THAT(said({"mcp", "--page-bytes", "268435457"}, 2), HasSubstr("from 4096 to 268435456"));
  EXPECT_THAT(said({"transcript", "search", "x", "--limit", "1000001"}, 2), HasSubstr("to 1000000"));
  EXPECT_THAT(said({"sessions", "--limit", "2147483648"}, 2), HasSubstr("to 2147483647"));
  EXPECT_THAT(said({"serve", "key", "add", "--tenant", "a", "--quota", "281474976710657"}, 2),
              HasSubstr("to 281474976710656"));
}

TEST_F(Commands, ATokenOrCertificatePastItsSizeIsRefused) {
  writeText(file, std::string(257, 'x'));
  EXPECT_THAT(said({"ui", "--listen", "0", "--token-file", file}, 2), HasSubstr("256 bytes"));
  writeText(file, std::string(15, 'x'));
  EXPECT_THAT(said({"ui", "--listen", "0", "--token-file", file}, 2), HasSubstr("16"));
  writePadded(file, "", (1 << 20) + 1);
  EXPECT_THAT(said({"serve", "--listen", "0", "--tls-cert", file, "--tls-key", file}, 2),
              HasSubstr("at most 1 MiB"));
}

TEST_F(Commands, AVevbBundleOfOver256MebibytesIsNotRead) {
  shell("truncate -s 268435457 file");
  EXPECT_THAT(said({"verify", file}, 1), HasSubstr("over the 256 MiB"));
}

TEST_F(Commands, AQueryPastALimitIsToldWhich) {
  recordSession();
  const auto operations = [](int count) {
    return Strings{"query", "--operation", "q0", numbered("query q# { __typename } ", count)};
  };
  said(operations(100), 0);
  EXPECT_THAT(said(operations(101), 2), HasSubstr("more than 100 operations"));
  EXPECT_THAT(said({"query", "{ search(query: \"" + std::string(201, 'x') + "\") { __typename } }"}, 1),
              HasSubstr("from 1 to 200 bytes"));
  writePadded(file, "{ __typename }", 100'001);
  EXPECT_THAT(said({"query", "-f", file}, 2), HasSubstr("100000 bytes"));
}

TEST_F(Commands, AQuerySaysThatErrorsAndWarningsPastTheHundredthAreLeftOut) {
  recordSession();
  const auto ask = [this](const std::string& fields) { return tacet({"query", "{" + fields + "}"}).json(); };
  const auto listed = [](Json list) {
    return std::pair(list.items().size(), list.items().back().canonical());
  };
  const auto warnings = [&](int count) {
    // The last one repeats the first, and so adds nothing.
    const std::string fields = numbered(R"(s#: session(id: "none#") { id } )", count);
    return listed(ask(fields + R"(session(id: "none0") { id })")["extensions"]["warnings"]);
  };
  const auto errors = [&](int count) { return listed(ask(numbered("none# ", count))["errors"]); };
  EXPECT_THAT(warnings(100), Pair(100, HasSubstr("no session matches")));
  EXPECT_THAT(warnings(101), Pair(101, HasSubstr("further warnings are left out")));
  EXPECT_THAT(errors(100), Pair(100, HasSubstr("none99")));
  EXPECT_THAT(errors(101), Pair(101, HasSubstr("further errors are left out")));
}

TEST_F(Commands, ATranscriptIsKnownByItsFirstTenThousandLines) {
  const std::string prompt =
      R"({"type":"user","sessionId":"a","uuid":"u","message":{"role":"user","content":"go"}})";
  writeText(file, numbered("x\n", 9999) + prompt + "\n");
  EXPECT_THAT(tacet({"usage", "--from", file}).err, HasSubstr("9999 bad lines"));
  writeText(file, numbered("x\n", 10'000) + prompt + "\n");
  EXPECT_THAT(said({"usage", "--from", file}, 1), HasSubstr("is not a transcript"));
}

}  // namespace
}  // namespace tacet::test
