#pragma once

#include "tests/support/team_sandbox.h"

namespace tacet::test {

/// A team whose server is backed up, damaged and put back.
class RestoreSandbox : public TeamSandbox {
 protected:
  /// A session of one turn on the machine in use, flushed.
  void work(const std::string& name) {
    session = name;
    send("SessionStart", R"("source":"startup")");
    turn();
    flush();
  }

  void backUp(const std::string& name = "backup") const { askServer({"serve", "backup", root + "/" + name}); }
  void putBack(const std::string& name = "backup") {
    killServer();
    shell("rm -r ../server; cp -a ../" + name + " ../server");
    startServer();
  }

  std::string storeId() const { return records(layout().ledger()).front().log.text(); }
  Strings sessionsOnServer() const {
    Strings ids = column(onServer({"sessions", "--json"}).json().root(), "sessionId");
    std::ranges::sort(ids);
    return ids;
  }
  Strings faultsOnServer() const {
    return column(onServer({"verify", "--json"}).json()["problems"], "reason");
  }
  Strings doubtsOnServer(const Strings& filter = {}) const {
    Strings arguments{"missing", "--json"};
    arguments.insert(arguments.end(), filter.begin(), filter.end());
    return column(onServer(arguments).json().root(), "cause");
  }
  Strings faultsOnline() const {
    return column(tacet({"verify", "--online", "--json"}).json()["problems"], "reason");
  }
  /// How `doctor` finds the server: the statuses of that check.
  Strings doctorOnServer() const {
    Strings statuses;
    const JsonDocument report = tacet({"doctor", "--json"}).json();
    for (const Json check : report["checks"].items()) {
      if (check["check"].text() == "server") statuses.emplace_back(check["status"].text());
    }
    return statuses;
  }

  template <class T>
  std::vector<T> inServersLedger() const {
    std::vector<T> found;
    for (const Record& record : records(root + "/server/ledger.jsonl")) {
      if (const T* body = record.as<T>()) found.push_back(*body);
    }
    return found;
  }

  void expectAllGreen() const {
    flush();
    EXPECT_EQ(faultsOnline(), Strings());
    EXPECT_EQ(doctorOnServer(), Strings{"ok"});
    EXPECT_EQ(askServer({"verify", "--witness", witness})["level"].text(), "witnessed");
    const RunResult fleet = onServer({"fleet", "--check"});
    EXPECT_EQ(fleet.status, 0) << fleet.out;
    EXPECT_THAT(doubtsOnServer(), ::testing::Each(::testing::AnyOf("erased", "server_restored")));
    EXPECT_EQ(onServer({"missing", "--cause", "server_restored"}).status, 0) << "it is closed";
  }
};

}  // namespace tacet::test
