#pragma once

#include "store/log.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Not;

class AccidentSandbox : public TeamSandbox {
 protected:
  /// Expects that status, and returns all that was printed.
  static std::string said(const RunResult& result, int status = 0) {
    EXPECT_EQ(result.status, status) << result.out << result.err;
    return result.out + result.err;
  }

  /// Makes `id` the session, and seals one turn of it. The prompt is record 3.
  void sealedSession(const std::string& id) {
    session = id;
    send("SessionStart", R"("source":"startup")");
    turn();
    said(tacet({"settle"}));
  }

  /// Doctor's messages and remedies of that status.
  std::string diagnosed(std::string_view status) const {
    return findingsIn(tacet({"doctor", "--json"}), status);
  }

  static std::string findingsIn(const RunResult& doctor, std::string_view status) {
    std::string found;
    const JsonDocument report = doctor.json();
    for (const Json check : report["checks"].items()) {
      if (check["status"].text() == status)
        found.append(check["message"].text()).append(" ").append(check["remedy"].text()).append("\n");
    }
    return found;
  }

  Strings sessionIds() const { return column(tacet({"sessions", "--json"}).json().root(), "sessionId"); }

  /// The server's copy of a session's log.
  std::string replicaOf(const std::string& id) const {
    for (const std::string& file : filesUnder(root + "/server/machines")) {
      if (file.ends_with("/" + id + ".jsonl")) return file;
    }
    throw Error("the server has no log of " + id);
  }

  void backdate(const std::string& path, const std::string& age) const {
    shell("touch -d '" + age + " ago' '" + path + "'");
  }
};

}  // namespace tacet::test
