#pragma once

#include <gmock/gmock.h>

#include "ops/sql/sqlite.h"
#include "tests/support/driver.h"

namespace tacet::test {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// Input, cache write, cache read and output.
using Totals = std::vector<Count>;

/// What the mock served, in our terms.
Totals totalsOf(const JsonDocument& manifest);

/// A client's folder in tests/fixtures/transcripts.
std::string captured(const std::string& name);
JsonDocument manifestOf(const std::string& name);

/// As a client opens its own: rows stay in the write-ahead log until it is closed.
Database openDatabase(const std::string& path);

/// Writes the lines of Claude Code's transcript. Each is a second later than the last.
class ClaudeLines {
 public:
  explicit ClaudeLines(Timestamp start = Timestamp::parse("2026-03-01T10:00:00.000Z").value()) : at_(start) {}

  std::string prompt(std::string_view text) { return user(jsonString(text)); }
  std::string call(std::string_view id, std::string_view tool = "Bash",
                   std::string_view input = R"({"command":"true"})");
  std::string result(std::string_view id, std::string_view text = "ok", bool error = false);
  /// Its context is 1,110 tokens deep.
  std::string reply(std::string_view id, Count output, std::string_view model = "model-a");
  /// `members` is JSON members, without braces.
  std::string line(std::string_view members);
  std::string user(const std::string& content);

  std::string cwd = "/home/dev/project";

 private:
  Timestamp at_;
};

/// Unlike `+`, a list makes its parts in order.
std::string joined(const Strings& parts);

/// A line of a Codex rollout. `payload` is JSON members, without braces.
std::string codexLine(std::string_view type, std::string_view payload, int second = 0);

class TranscriptSandbox : public DriverSandbox {
 protected:
  /// Where the client would keep a session's transcript, by default `session`'s.
  std::string transcriptPath(const std::string& id = {}) const;
  void append(const std::string& path, std::string_view text) const;
  /// Puts a captured transcript where its client would have it.
  void place(const std::string& name) const;

  /// Expects the command to succeed, and returns its JSON.
  JsonDocument succeed(Strings arguments) const;
  Totals usage(Strings options = {}) const;
  void useFreshStore() { variables["TACET_DIR"] += "x"; }
  /// The usage when the files are read directly, and imported one at a time in both orders.
  void expectEverywhere(Strings paths, const Totals& expected);
  /// Each line of `transcript show` as "kind[ tool][ status]: text".
  Strings view(const std::string& name, const Strings& options = {}) const;
  /// `session`'s calls as "tool status".
  Strings calls() const;
  Strings gaps() const { return column(show()["gaps"], "reason"); }
  /// Every session's log.
  std::string evidence() const;
  void erase() const { succeed({"erase", "--session", session, "--yes", "--reason", "asked"}); }
};

}  // namespace tacet::test
