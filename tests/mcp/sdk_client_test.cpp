// The official TypeScript SDK's client, against a real client's session and against a server's folder.

#include <gmock/gmock.h>

#include <set>

#include "config/text.h"
#include "tests/support/driver.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::ElementsAre;

constexpr int kPageBytes = 8192;

/// By the tool's name, its arguments as JSON.
using Calls = std::map<std::string, std::string>;

class Seen {
 public:
  Seen(const Calls& calls, const Variables& variables, const std::string& folder) : calls_(calls) {
    Process client({"node", sourcePath("tests/peers/mcp-client.js"), programPath("tacet"), "mcp",
                    "--page-bytes", std::to_string(kPageBytes)},
                   variables, folder);
    std::string list;
    for (const auto& [name, arguments] : calls)
      list += (list.empty() ? "[" : ",") + (R"({"name":")" + name) + R"(","arguments":)" + arguments + "}";
    client.send(list + "]");
    client.closeInput();
    const RunResult result = client.wait();
    if (result.status != 0) throw Error(result.err);
    document_.emplace(result.json());
  }

  Json all() const { return document_->root(); }
  Json answer(const std::string& tool) const {
    return all()["answers"].at(std::distance(calls_.begin(), calls_.find(tool)));
  }
  Json firstPage(const std::string& tool) const { return answer(tool)["pages"].at(0); }

  /// One list, over all the pages. `path` leads to it.
  std::vector<Json> list(const std::string& tool, const Strings& path) const {
    std::vector<Json> items;
    for (Json value : answer(tool)["pages"].items()) {
      for (const std::string& key : path) value = value[key];
      std::ranges::copy(value.items(), std::back_inserter(items));
    }
    return items;
  }
  std::string listText(const std::string& tool, const Strings& path) const {
    std::string text;
    for (const Json item : list(tool, path)) text += (text.empty() ? "" : ",") + item.canonical();
    return "[" + text + "]";
  }
  std::string bundle() const {
    std::string text;
    for (const std::string& part : column(answer("export_session")["pages"], "bundle")) text += part;
    return text;
  }

 private:
  Calls calls_;
  std::optional<JsonDocument> document_;
};

bool hasSdk() {
  return pathExists(sourcePath("tests/peers/node_modules/@modelcontextprotocol/sdk"));
}

Calls everyTool(const std::string& session, const std::string& path) {
  const std::string named = R"({"sessionId":)" + jsonString(session) + "}";
  return {{"list_sessions", "{}"},
          {"get_session", named},
          {"export_session", named},
          {"who_changed", R"({"path":)" + jsonString(path) + "}"},
          {"stats", "{}"},
          {"list_findings", "{}"},
          {"inventory", "{}"},
          {"verify", "{}"},
          {"veritio.list_sessions", "{}"},
          {"veritio.get_session", named},
          {"veritio.export_session", named}};
}

void expectEveryToolAnswered(const Seen& seen, const Calls& calls) {
  EXPECT_EQ(seen.all()["tools"].items().size(), calls.size());
  for (const Json tool : seen.all()["tools"].items()) {
    const std::string name(tool["name"].text());
    EXPECT_EQ(tool["annotations"]["readOnlyHint"].boolean(), true) << name;
    EXPECT_EQ(tool["outputSchema"].given(), !name.starts_with("veritio.")) << name;
    EXPECT_TRUE(seen.firstPage(name).given()) << name << ": " << seen.answer(name)["error"].text();
    EXPECT_LE(seen.answer(name)["largestBytes"].integer(), kPageBytes) << name;
  }
}

/// By Veritio's rule: each record's hash is that of the rest of it, and the next one names it.
void expectChained(const std::vector<Json>& records) {
  EXPECT_FALSE(records.empty());
  std::string previous;
  for (const Json record : records) {
    const std::string member = R"("hash":")" + std::string(record["hash"].text()) + "\",";
    std::string rest = record.canonical();
    rest.erase(rest.find(member), member.size());
    EXPECT_EQ(sha256(rest).text(), record["hash"].text());
    EXPECT_EQ(record["previousHash"].text(), previous);
    previous = record["hash"].text();
  }
}

class SdkOnRealSession : public DriverSandbox {
 protected:
  void expectAsTheCommandsSay(const Seen& seen, const std::string& file) const {
    const auto says = [this](Strings arguments) {
      arguments.emplace_back("--json");
      return tacet(arguments).json();
    };
    EXPECT_EQ(seen.listText("list_sessions", {"sessions"}), says({"sessions"}).root().canonical());
    for (const char* list : {"toolCalls", "fileChanges", "commits", "gaps"})
      EXPECT_EQ(seen.listText("get_session", {list}), show()[list].canonical());
    EXPECT_EQ(seen.listText("who_changed", {"changes"}), says({"who", file}).root().canonical());
    EXPECT_EQ(seen.listText("stats", {"tools"}), says({"stats"})["tools"].canonical());
    EXPECT_EQ(seen.listText("list_findings", {"findings"}), says({"findings"}).root().canonical());
    EXPECT_EQ(seen.listText("inventory", {"models"}), says({"inventory"})["models"].canonical());
    EXPECT_EQ(seen.firstPage("verify")["records"].integer(), says({"verify"})["records"].integer());
  }

  void expectVeritiosShapes(const Seen& seen) const {
    const Json listed = seen.firstPage("veritio.list_sessions").at(0);
    EXPECT_EQ(listed["sessionId"].text(), session);
    EXPECT_EQ(listed["actorId"].text(), "agent_claude_code");
    EXPECT_EQ(listed["humanId"].text(), "local_developer");
    EXPECT_EQ(listed["agent"]["name"].text(), "claude-code");
    EXPECT_EQ(listed["eventCount"].integer(), std::ssize(seen.list("veritio.get_session", {"events"})));
    if (const std::string sample = sharedPath("interop/samples/mcp-list_sessions.json"); !sample.empty()) {
      const JsonDocument theirs(readText(sample));
      for (const auto& [name, value] : theirs.root().at(0).members())
        EXPECT_TRUE(listed[name].given()) << name;
    }

    std::set<std::string_view> nodes;
    for (const Json node : seen.list("veritio.get_session", {"graph", "nodes"}))
      nodes.insert(node["id"].text());
    const std::vector<Json> edges = seen.list("veritio.get_session", {"graph", "edges"});
    for (const Json edge : edges)
      EXPECT_TRUE(nodes.contains(edge["from"].text()) && nodes.contains(edge["to"].text()))
          << edge.canonical();
    EXPECT_EQ(edges.size(), seen.list("veritio.export_session", {"edges"}).size());
    expectChained(seen.list("veritio.export_session", {"events"}));
    expectChained(seen.list("veritio.export_session", {"edges"}));
    EXPECT_EQ(seen.firstPage("veritio.export_session")["verification"]["ok"].boolean(), true);
  }
};

TEST_F(SdkOnRealSession, CallsEveryToolAndTheExportedBundleVerifies) {
  REQUIRE_OR_SKIP(driverObstacle().empty(), driverObstacle());
  REQUIRE_OR_SKIP(hasSdk(), "the MCP SDK is not installed: run scripts/deps test");
  const JsonDocument manifest =
      drive(Client::Claude, "full", {"--hook", "'" + programPath("tacet-hook") + "'"});
  ASSERT_EQ(tacet({"settle"}).status, 0);
  const std::string file(manifest["filesChanged"].at(0)["path"].text());
  const Calls calls = everyTool(session, file);
  const Seen seen(calls, variables, project);

  expectEveryToolAnswered(seen, calls);
  EXPECT_EQ(seen.list("get_session", {"toolCalls"}).size(), manifest["toolCalls"].items().size());
  EXPECT_FALSE(seen.list("who_changed", {"changes"}).empty());
  expectAsTheCommandsSay(seen, file);
  expectVeritiosShapes(seen);

  EXPECT_GT(seen.answer("export_session")["pages"].items().size(), 1U);
  writeText(root + "/bundle", seen.bundle());
  const std::string signer(seen.firstPage("export_session")["signer"].text());
  const JsonDocument verdict = tacet({"verify", root + "/bundle", "--key", signer, "--json"}).json();
  EXPECT_EQ(verdict["ok"].boolean(), true) << verdict.root().canonical();
  EXPECT_EQ(verdict["records"].integer(), std::ssize(records(logPath())));

  const std::string everything = seen.all().canonical();
  EXPECT_FALSE(contains(everything, "CANARY"));
  EXPECT_FALSE(contains(everything, file));
  EXPECT_FALSE(contains(everything, project));
}

using SdkOnServerFolder = TeamSandbox;

TEST_F(SdkOnServerFolder, CallsEveryToolAndTheExportedBundleIsWitnessed) {
  REQUIRE_OR_SKIP(hasSdk(), "the MCP SDK is not installed: run scripts/deps test");
  writeText(root + "/link.key", std::string(64, 'a'));
  variables["TACET_LINK_KEY_FILE"] = serverVariables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  for (const std::string name : {"first", "second"}) {
    join(name);
    const std::string write = R"("tool_name":"Write","tool_use_id":"toolu_w","tool_input":{"file_path":)" +
                              jsonString(project + "/notes") + "}";
    send("PreToolUse", write);
    writeText(project + "/notes", name);
    send("PostToolUse", write + R"(,"tool_response":{})");
    turn();
    flush();
  }
  Calls calls = everyTool("second", "notes");
  calls["list_sessions"] = R"({"actor":"first"})";
  calls["verify"] = R"({"witness":)" + jsonString(witness) + "}";
  const Seen seen(calls, serverVariables, project);

  expectEveryToolAnswered(seen, calls);
  EXPECT_THAT(column(seen.firstPage("list_sessions")["sessions"], "sessionId"), ElementsAre("first"));
  EXPECT_THAT(column(seen.firstPage("who_changed")["changes"], "actorId"), ElementsAre("first", "second"));
  EXPECT_THAT(column(seen.firstPage("veritio.list_sessions"), "humanId"), ElementsAre("second", "first"));
  EXPECT_EQ(seen.firstPage("stats")["toolCalls"].integer(), 4);
  EXPECT_EQ(seen.firstPage("verify")["level"].text(), "witnessed");

  writeText(root + "/bundle", seen.bundle());
  EXPECT_EQ(askServer({"verify", root + "/bundle", "--witness", witness})["level"].text(), "witnessed");
}

}  // namespace
}  // namespace tacet::test
