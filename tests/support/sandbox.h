#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "store/layout.h"
#include "store/record.h"
#include "tests/support/run.h"

namespace tacet::test {

using Strings = std::vector<std::string>;

/// A file of the source tree, by its path from the top.
std::string sourcePath(const std::string& relative);
/// A file of the reference folder beside the source tree, or "" if that folder is absent.
std::string sharedPath(const std::string& relative);
/// A program of this build.
std::string programPath(const std::string& name);

/// Skips the test with a visible reason, or in CI fails it, since there everything must run.
#define REQUIRE_OR_SKIP(condition, reason)                \
  do {                                                    \
    if (condition) break;                                 \
    if (::tacet::test::runningInCi()) FAIL() << (reason); \
    GTEST_SKIP() << (reason);                             \
  } while (false)
bool runningInCi();

/// Creates its folders too.
void writeText(const std::string& path, std::string_view text);
/// Throws if it is missing.
std::string readText(const std::string& path);
/// Every regular file below a folder.
Strings filesUnder(const std::string& folder);
/// As a JSON string.
std::string jsonString(std::string_view text);
/// The member `key` of each item, as text: a string itself, anything else as JSON.
Strings column(Json items, std::string_view key);

/// A throwaway home, store and project, and the real programs run inside them.
class Sandbox : public ::testing::Test {
 protected:
  /// A sync costs nothing in memory, which suits a test that makes thousands and is not about them.
  enum class Medium : std::uint8_t { Disk, Memory };

  explicit Sandbox(Medium medium = Medium::Disk);
  ~Sandbox() override;

  Layout layout() const { return Layout(variables.at("TACET_DIR")); }
  std::string logPath() const { return layout().sessionLog(Identifier::of(session)); }

  Process start(const Strings& arguments) const { return {arguments, variables, project}; }
  RunResult run(const Strings& arguments, std::string_view input = {}) const;
  RunResult tacet(Strings arguments, std::string_view input = {}) const;
  RunResult hook(std::string_view input) const { return run({programPath("tacet-hook")}, input); }
  /// Runs a script in the project, expects it to succeed, and returns its trimmed output.
  std::string shell(const std::string& script) const;

  /// A payload for `session` in `cwd`. `members` is more JSON members, without braces.
  std::string payload(std::string_view event, std::string_view members = {}) const;
  /// Sends that payload, and expects the hook to succeed in silence.
  void send(std::string_view event, std::string_view members = {}) const;
  /// The members of a Bash call, for a tool event.
  static std::string bashCall(std::string_view id, std::string_view command = "true");
  /// A start, a prompt, `calls` Bash calls, a stop and an end.
  void recordSession(int calls = 1) const;
  /// Sends a captured session from tests/fixtures/payloads, and makes `session` the last one in it.
  void replay(const std::string& name);

  /// `tacet show --json` for `session`.
  JsonDocument show() const { return tacet({"show", session, "--json"}).json(); }
  std::vector<Record> records(const std::string& path) const;
  /// The bodies of one type in `session`'s log.
  template <class T>
  std::vector<T> bodies() const {
    std::vector<T> found;
    for (const Record& record : records(logPath())) {
      if (const T* body = record.as<T>()) found.push_back(*body);
    }
    return found;
  }
  ::testing::AssertionResult verifies() const;
  /// That no file in the store holds `text`, in its name or its content.
  ::testing::AssertionResult storeLacks(std::string_view text) const;

  std::string root;
  std::string home;
  std::string project;
  std::string cwd;  ///< What payloads say. At first the project.
  std::string session = "4290b7d3-fb64-43d0-85b9-58d454e05124";
  Variables variables;  ///< The background worker is off unless a test turns it on.
};

}  // namespace tacet::test
