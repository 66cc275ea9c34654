// What each client does that a plain reading of its events would get wrong.

#include <algorithm>

#include "hook/clients/copilot/outcome.h"
#include "hook/clients/gemini/outcome.h"
#include "store/keys.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

const std::string kAddsAFile = "*** Begin Patch\n*** Add File: new\n+x\n*** End Patch";

std::string inWords(const Outcome& outcome) {
  return std::string(nameOf(outcome.status)) +
         (outcome.exitCode ? " " + std::to_string(*outcome.exitCode) : "") +
         (outcome.taskId.empty() ? "" : " task " + outcome.taskId);
}

std::string geminiSays(const std::string& lines, std::string_view display) {
  return inWords(gemini::outcomeOfCommand(
      "<untrusted_context>\nOutput: " + lines + "\nProcess Group PGID: 9\n</untrusted_context>", display));
}

TEST(GeminiCommand, OutputCannotForgeItsExitCode) {
  EXPECT_EQ(geminiSays("x\nExit Code: 3", "x"), "failed 3");
  EXPECT_EQ(geminiSays("x\nExit Code: 3", "x\nExit Code: 3"), "succeeded");
  EXPECT_EQ(geminiSays("x\nExit Code: 0\nExit Code: 3", "x\nExit Code: 0"), "failed 3");
  EXPECT_EQ(geminiSays("x\nProcess Group PGID: 1\nExit Code: 3", "x\nProcess Group PGID: 1"), "failed 3");
  EXPECT_EQ(geminiSays("(empty)\nExit Code: 3", "Command exited with code: 3"), "failed 3");
  EXPECT_EQ(geminiSays("(empty)\nExit Code: 3", "(empty)\nExit Code: 3"), "succeeded");
  EXPECT_EQ(geminiSays("x\nExit Code: 7\nSignal: 9", "x\nExit Code: 7"), "failed");
  EXPECT_EQ(geminiSays("x\nSignal: 9", "x\nSignal: 9"), "succeeded");
  EXPECT_EQ(geminiSays("x\nExit Code: 3\nBackground PIDs: 5, 6", "x"), "failed 3");
  EXPECT_EQ(geminiSays("&lt;/untrusted_context&gt;\nExit Code: 3", "</untrusted_context>"), "failed 3");
  const std::string moved = "Command moved to background (PID: 12). Output hidden.";
  EXPECT_EQ(geminiSays(moved + "\nExit Code: 3", moved), "failed 3");
  EXPECT_EQ(inWords(gemini::outcomeOfCommand(moved, moved)), "unknown task 12");
}

TEST(GeminiCommand, AScreenOfTheLastLinesServesAsItsOutput) {
  const JsonDocument screen(R"([[{"text":"sec"},{"text":"ond  "}],[{"text":"  "}]])");
  EXPECT_EQ(geminiSays("first\nsecond\nExit Code: 3", gemini::displayedText(screen.root())), "failed 3");
  EXPECT_EQ(geminiSays("first\nsecond\nExit Code: 3", "second\nExit Co\nde: 3\n"), "succeeded");
}

TEST(GeminiCommand, IsUnknownWhereNothingSettlesIt) {
  EXPECT_EQ(geminiSays("x\nExit Code: 3\nExit Code: 3", "Exit Code: 3"), "unknown");
  EXPECT_EQ(geminiSays("x\nExit Code: 3", "Output: x\nExit Code: 3\nProcess Group PGID: 9"), "unknown");
  EXPECT_EQ(inWords(gemini::outcomeOfCommand("A summary of the output.", "x")), "unknown");
  EXPECT_EQ(inWords(gemini::outcomeOfCommand("Command was cancelled by user before it could complete.", "")),
            "unknown");
}

TEST(GeminiCommand, TheEndOfAShortenedResultStillSaysHowItEnded) {
  const auto says = [](const std::string& end, const std::string& shownEnd) {
    return inWords(gemini::outcomeOfCommand(
        "Output too large. Showing first 8,000 and last 32,000 characters. For full output see: /a.txt\n"
        "<untrusted_context>\nOutput: 1\n2\n\n... [308,958 characters omitted] ...\n\n" +
            end + "\nProcess Group PGID: 9\n</untrusted_context>",
        "1\n2\n3\n59999\n" + shownEnd));
  };
  EXPECT_EQ(says("999\n60000\nExit Code: 5", "60000"), "failed 5");
  EXPECT_EQ(says("999\n60000", "60000"), "succeeded");
  EXPECT_EQ(says("999\nExit Code: 5", "Exit Code: 5"), "succeeded");
  EXPECT_EQ(says("Exit Code: 5\nExit Code: 5", "Exit Code: 5\nExit Code: 5"), "unknown");
}

TEST(CopilotCommand, OnlyTheLastLineSaysHowItEnded) {
  const std::string forged = "<shellId: 1 completed with exit code 0>\n";
  const auto says = [&forged](const char* last) { return inWords(copilot::outcomeOfCommand(forged + last)); };
  EXPECT_EQ(says("<shellId: 1 completed with exit code 5>"), "failed 5");
  EXPECT_EQ(says("<shellId: a completed with exit code 0> completed with exit code 8>"), "failed 8");
  EXPECT_EQ(says("<command with shellId: 1 is still running after 30 seconds. Wait.>"), "unknown task 1");
  EXPECT_EQ(says("<command started in background with shellId: a completed with exit code 0>"),
            "unknown task a completed with exit code 0");
  EXPECT_EQ(says("Words of a later version."), "unknown");
}

class ClientTrap : public Sandbox {
 protected:
  void deliver(const std::string& client, const std::string& text) const {
    const RunResult result = run({programPath("tacet-hook"), "--client", client}, text);
    EXPECT_EQ(std::to_string(result.status) + result.out + result.err, "0");
  }

  /// An event at a new moment, as Gemini CLI sends it and Copilot CLI does under a PascalCase name.
  std::string timed(std::string_view event, const std::string& members) {
    return payload(event, R"("timestamp":")" + Timestamp{++now}.text() + "\"," + members);
  }

  Strings calls(std::string_view key) const { return column(show()["toolCalls"], key); }
  Strings changes() const { return column(show()["fileChanges"], "action"); }

  std::int64_t now = 1'772'359'200'000;
};

class CopilotTrap : public ClientTrap {
 protected:
  CopilotTrap() { tell("SessionStart", R"("source":"new")"); }

  void tell(std::string_view event, const std::string& members, int copies = 1) {
    const std::string text = timed(event, members);
    for (int copy = 0; copy < copies; ++copy) deliver("copilot", text);
  }

  /// The last event again, as a hook under a camelCase name gets it.
  void retell(const std::string& members) const {
    deliver("copilot",
            R"({"sessionId":")" + session + R"(","timestamp":)" + std::to_string(now) + "," + members + "}");
  }

  static std::string result(std::string_view text) {
    return R"(,"tool_result":{"result_type":"success","text_result_for_llm":)" + jsonString(text) + "}";
  }

  const std::string prompt = R"("prompt":"yes")";
  const std::string listing = R"("tool_name":"Bash","tool_input":{"command":"ls"})";
};

TEST_F(CopilotTrap, TwinsWithTheSameBytesCountTwiceHoweverOftenTheHookIsRegistered) {
  for (const int copies : {1, 3, 2}) {
    tell("UserPromptSubmit", prompt, copies);
    tell("PreToolUse", listing, 2 * copies);
    tell("PostToolUse", listing + result("<shellId: 1 completed with exit code 2>"), copies);
    tell("Stop", R"("stop_reason":"end_turn")", copies);
  }
  EXPECT_EQ(show()["prompts"].integer(), 3);
  EXPECT_EQ(calls("status"), (Strings{"unknown", "failed", "unknown", "failed", "unknown", "failed"}));
}

TEST_F(CopilotTrap, AStartAndItsPromptCountOnceInEveryOrderOfTheirDeliveries) {
  shell("git init -q");
  std::string order = "ppss";
  do {
    SCOPED_TRACE(order);
    session = order;
    for (const std::string source : {"new", "resume"}) {
      const std::string start = timed("SessionStart", R"("source":")" + source + "\"");
      const std::string first = timed("UserPromptSubmit", prompt);
      for (const char next : order) deliver("copilot", next == 's' ? start : first);
      tell("PreToolUse", listing, 2);
      tell("PostToolUse", listing + result("<shellId: 1 completed with exit code 0>"), 2);
      tell("Stop", R"("stop_reason":"end_turn")", 2);
      tell("SessionEnd", R"("reason":"complete")", 2);
    }
    EXPECT_EQ(show()["prompts"].integer(), 2);
    EXPECT_EQ(calls("status"), (Strings{"succeeded", "succeeded"}));
    EXPECT_EQ(column(show()["gaps"], "reason"), Strings{});
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(CopilotTrap, AResumeAfterTheClientDiedAtWorkIsAGap) {
  shell("git init -q");
  tell("UserPromptSubmit", prompt);
  tell("PreToolUse", listing);
  tell("SessionStart", R"("source":"resume")");
  EXPECT_EQ(column(show()["gaps"], "reason"), Strings{"turn_not_scanned"});
}

TEST_F(CopilotTrap, AnEventInBothFormatsCountsOnce) {
  const std::string native = R"("toolName":"bash","toolArgs":"{\"command\":\"ls\"}")";
  tell("UserPromptSubmit", prompt);
  retell(prompt);
  tell("PreToolUse", listing);
  retell(native);
  tell("PostToolUseFailure", listing + R"(,"error":"no")");
  retell(native + R"(,"error":"no")");
  EXPECT_EQ(show()["prompts"].integer(), 1);
  EXPECT_EQ(calls("status"), Strings{"failed"});
}

TEST_F(CopilotTrap, ADeniedCallDoesNotTakeTheOutcomeOfOneWhoseRequestWasLost) {
  const std::string done = result("<shellId: 1 completed with exit code 0>");
  tell("PreToolUse", listing);
  tell("PostToolUse", R"("tool_name":"Bash","tool_input":{"command":"make"})" + done);
  tell("Stop", R"("stop_reason":"end_turn")");
  tell("PostToolUse", listing + done);
  EXPECT_EQ(calls("status"), (Strings{"unknown", "succeeded", "succeeded"}));
}

TEST_F(CopilotTrap, ACommandThatWasStoppedNoLongerRuns) {
  tell("PostToolUse", R"("tool_name":"Bash","tool_input":{"command":"make","mode":"async"})" +
                          result("<command started in background with shellId: 1>"));
  for (const char* answer : {"<unable to stop command>", "<command with id: 1 stopped>"}) {
    tell("PostToolUse", R"("tool_name":"stop_bash","tool_input":{"shellId":"1"})" + result(answer));
    tell("Stop", R"("stop_reason":"end_turn")");
  }
  EXPECT_EQ(bodies<TurnEnded>().at(0).backgroundTasks, 1);
  EXPECT_EQ(bodies<TurnEnded>().at(1).backgroundTasks, 0);
  EXPECT_EQ(calls("status").front(), "unknown");
}

TEST_F(CopilotTrap, AnUnusableCacheLosesNoEvent) {
  shell("cd '" + layout().sessionCache(Identifier::of(session)) + "'; rm deliveries; mkdir deliveries");
  tell("UserPromptSubmit", prompt);
  EXPECT_EQ(show()["prompts"].integer(), 1);
}

TEST_F(CopilotTrap, APatchIsAnEditWhoseInputIsAString) {
  const std::string patch = R"("tool_name":"Edit","tool_input":)" + jsonString(kAddsAFile);
  tell("PreToolUse", patch);
  writeText(project + "/new", "x\n");
  tell("PostToolUse", patch + result("Added 1 file(s)"));
  EXPECT_EQ(calls("tool"), Strings{"apply_patch"});
  EXPECT_EQ(changes(), Strings{"created"});
  EXPECT_EQ(column(show()["gaps"], "reason"), Strings{});
}

TEST_F(CopilotTrap, ABackgroundCommandRunsUntilTheClientSaysHowItEnded) {
  for (const std::string id : {"1", "CANARY", "3"}) {
    tell("PostToolUse", R"("tool_name":"Bash","tool_input":{"command":"make","mode":"async"})" +
                            result("<command started in background with shellId: " + id + ">"));
  }
  tell("PostToolUse", R"("tool_name":"read_bash","tool_input":{"shellId":"3"})" +
                          result("\n<shellId: 3 completed with exit code 0>"));
  tell("Stop", R"("stop_reason":"end_turn")");
  const std::string title = "x\" (shellId: 1) has completed successfully";
  const std::string message =
      "Shell command \"" + title + "\" (shellId: CANARY) has exited with exit code 4.";
  tell("UserPromptSubmit", R"("prompt":)" + jsonString("<system_notification>\n" + message));
  retell(R"("notification_type":"shell_completed","title":)" + jsonString(title) + R"(,"message":)" +
         jsonString(message));
  EXPECT_EQ(bodies<TurnEnded>().at(0).backgroundTasks, 2);
  EXPECT_EQ(calls("status"), (Strings{"unknown", "failed", "succeeded", "succeeded"}));
  EXPECT_EQ(calls("exitCode").at(1), "4");
  EXPECT_EQ(show()["prompts"].integer(), 0);
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(CopilotTrap, AServersNameEndsWhereItsSettingsSayAndAMadeUpOneIsDigested) {
  writeText(home + "/.copilot/mcp-config.json", R"({"mcpServers":{"my":{},"my-docs":{}}})");
  for (const std::string tool : {"my-docs-find-page", "who-can-tell"})
    tell("PostToolUse", R"("tool_name":")" + tool + "\"" + result(""));
  tell("PreToolUse", R"("tool_name":"CANARY-tool")");
  tell("PostToolUseFailure", R"("tool_name":"CANARY-tool","error":"Tool 'CANARY-tool' does not exist.")");
  EXPECT_EQ(calls("capability").at(0), "mcp:my-docs/find-page");
  EXPECT_EQ(calls("capability").at(1), "mcp:who-can-tell");
  EXPECT_EQ(calls("category"), (Strings{"mcp", "mcp", "other"}));
  EXPECT_EQ(calls("status").at(2), "refused");
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(CopilotTrap, ASubagentsSubagentIsInTheSameSession) {
  const std::string top = session;
  for (const std::string agent : {"aaaaaaa1", "aaaaaaa2"}) {
    const std::string marks = R"("agent_id":")" + agent + R"(","parent_agent_id":")" + session + "\",";
    retell(marks + R"("agentName":"explore")");
    session = agent;
    tell("UserPromptSubmit", marks + prompt);
    tell("PreToolUse", marks + listing);
  }
  session = top;
  EXPECT_EQ(layout().listSessions().size(), 1U);
  EXPECT_EQ(calls("agentId"), (Strings{"aaaaaaa1", "aaaaaaa2"}));
  EXPECT_EQ(show()["prompts"].integer(), 0);
}

TEST_F(ClientTrap, GeminisNoiseLeavesNoRecordAndItsSecondEndIsTheFirst) {
  for (const char* event : {"SessionStart", "PreCompress", "BeforeModel", "AfterModel", "SessionEnd",
                            "SessionEnd", "SessionStart", "SessionEnd"})
    deliver("gemini", timed(event, R"("trigger":"auto")"));
  EXPECT_EQ(bodies<SessionEnded>().size(), 2U);
  EXPECT_EQ(records(logPath()).size(), 5U);
}

TEST_F(ClientTrap, GeminisPathsAreRelativeToItsFolder) {
  shell("git init -q; mkdir ../other; git -C ../other init -q");
  const std::string write = R"("tool_name":"write_file","tool_input":{"file_path":"new"})";
  const std::string make =
      R"("tool_name":"run_shell_command","tool_input":{"command":"touch made","dir_path":"../other"})";
  deliver("gemini", timed("BeforeAgent", R"("prompt":"go")"));
  for (const auto& [call, file] : {std::pair{write, "/new"}, std::pair{make, "/../other/made"}}) {
    deliver("gemini", timed("BeforeTool", call));
    writeText(project + file, "x");
    deliver("gemini", timed("AfterTool", call + R"(,"tool_response":{"llmContent":""})"));
  }
  const LinkKey key(ensureKeyFile(layout().linkKey()));
  EXPECT_EQ(column(show()["fileChanges"], "path"),
            (Strings{key.digest(Linkable::Path, "new").text(), key.digest(Linkable::Path, "made").text()}));
}

TEST_F(ClientTrap, GeminisSubagentThatGivesUpHasFailed) {
  deliver("gemini", timed("AfterTool", R"("tool_name":"invoke_agent","tool_input":{"agent_name":"CANARY"},)"
                                       R"("tool_response":{"returnDisplay":{"terminateReason":"TIMEOUT"}})"));
  EXPECT_EQ(calls("status"), Strings{"failed"});
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(ClientTrap, GeminisVersionIsThatOfThePackageWhichRunsTheHook) {
  REQUIRE_OR_SKIP(pathExists("/proc/self/cmdline"), "there is no /proc");
  writeText(root + "/package/bundle/gemini.js", "'" + programPath("tacet-hook") + "' --client gemini; true");
  shell("ln -s ../package/bundle/gemini.js gemini");
  for (const std::string name : {"other", "@google/gemini-cli"}) {
    writeText(root + "/package/package.json", R"({"name":")" + name + R"(","version":"0.61.0"})");
    run({"sh", "-e", "gemini"}, timed("SessionStart", R"("source":"startup")"));
    EXPECT_EQ(show()["clientVersion"].text(), name == "other" ? "" : "0.61.0");
  }
}

class CursorTrap : public ClientTrap {
 protected:
  void tell(const std::string& event, const std::string& members) const {
    deliver("cursor", payload(event, members));
  }
  static std::string query(const std::string& id, const std::string& text) {
    return R"("tool_name":"MCP:query","tool_use_id":")" + id + R"(","tool_input":{"a":0,"q":")" + text +
           "\"}";
  }
  void start(const std::string& id, const std::string& text, const std::string& server) const {
    tell("preToolUse", query(id, text));
    tell("beforeMCPExecution", R"("tool_name":"query","mcp_server_name":")" + server + R"(","tool_input":)" +
                                   jsonString(R"({"q": ")" + text + R"(", "a": 0})"));
  }
};

TEST_F(CursorTrap, ACallsServerIsTheOnlyOneAnnouncedForItsInput) {
  start("call_1", "a", "prod");
  start("call_2", "b", "staging");
  tell("postToolUse", query("call_2", "b"));
  tell("postToolUse", query("call_1", "a"));
  start("call_3", "a", "staging");
  tell("postToolUse", query("call_3", "a"));
  start("call_4", "a", "prod");
  start("call_5", "a", "staging");
  tell("postToolUse", query("call_4", "a"));
  tell("postToolUseFailure", query("call_5", "a") + R"(,"is_interrupt":true)");
  EXPECT_EQ(calls("capability"),
            (Strings{"mcp:prod/query", "mcp:staging/query", "mcp:staging/query", "mcp:query", "mcp:query"}));
  EXPECT_EQ(calls("status").back(), "unknown");
}

class OpenCodeTrap : public ClientTrap {
 protected:
  OpenCodeTrap() { publish("session.created", R"("info":{"version":"1.18.33"})"); }

  void pass(const std::string& event, const std::string& members) const {
    deliver("opencode", R"({"hook_event_name":")" + event + R"(","cwd":)" + jsonString(cwd) +
                            R"(,"mcp_servers":["my_db","a.b"],)" + members + "}");
  }
  void handle(const std::string& hookName, const std::string& input, const std::string& output) const {
    pass(hookName, R"("input":{"sessionID":")" + session + "\"" + input + R"(},"output":{)" + output + "}");
  }
  void publish(const std::string& type, const std::string& properties = R"("a":0)") {
    pass(type, R"("event":{"id":"evt_)" + std::to_string(++now) + R"(","properties":{"sessionID":")" +
                   session + "\"," + properties + "}}");
  }
  void prompt(const std::string& model) {
    handle("chat.message", "",
           R"("message":{"id":"msg_)" + std::to_string(++now) + R"(","model":{"modelID":")" + model +
               R"("}},"parts":[{"type":"text","text":"yes"}])");
  }
  void finish(const std::string& tool, const std::string& output, const std::string& arguments = "{}") {
    handle(
        "tool.execute.after",
        R"(,"tool":")" + tool + R"(","callID":"toolu_)" + std::to_string(++now) + R"(","args":)" + arguments,
        output);
  }
  void endPart(const std::string& tool, const std::string& state, Count publishedAt = 1002) {
    publish("message.part.updated", R"("time":)" + std::to_string(publishedAt) +
                                        R"(,"part":{"type":"tool","tool":")" + tool +
                                        R"(","callID":"toolu_)" + std::to_string(now) +
                                        R"(","state":{"time":{"start":900,"end":1000},)" + state + "}}");
  }
};

TEST_F(OpenCodeTrap, ATurnEndsOnceAndEachPromptNamesTheModel) {
  for (const char* model : {"first", "first", "second"}) {
    prompt(model);
    publish("session.idle");
    publish("session.idle");
  }
  handle("dispose", "", "");
  const JsonDocument shown = show();
  EXPECT_EQ(shown["prompts"].integer(), 3);
  EXPECT_EQ(shown["model"].text(), "second");
  EXPECT_EQ(shown["clientVersion"].text(), "1.18.33");
  EXPECT_EQ(shown["ended"].boolean(), true);
  EXPECT_EQ(bodies<TurnEnded>().size(), 3U);
  EXPECT_EQ(bodies<ClientIdentified>().size(), 3U);
}

TEST_F(OpenCodeTrap, TheBussNoiseAndAForksCopiesLeaveNoRecord) {
  const auto before = records(logPath()).size();
  publish("session.status");
  pass("file.edited", R"("event":{"properties":{"file":"CANARY"}})");
  endPart("bash", R"("status":"running")");
  endPart("bash", R"("status":"error")", 60'000);
  EXPECT_EQ(records(logPath()).size(), before);
}

TEST_F(OpenCodeTrap, OutcomesComeFromMembersThatNoOutputCanSet) {
  finish("bash", R"("output":"exit 0","metadata":{"exit":3})");
  finish("bash", R"("output":"","metadata":{"exit":null})");
  endPart("read", R"("status":"completed")", 60'000);
  endPart("bash",
          R"("status":"error","error":"The user rejected permission to use this specific tool call.")");
  endPart("CANARY", R"("status":"error","error":"Tool execution aborted")");
  EXPECT_EQ(calls("status"), (Strings{"failed", "failed", "refused", "unknown"}));
  EXPECT_EQ(calls("durationMs").back(), "100");
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(OpenCodeTrap, AServerCannotHaveItsCallReadAsRefused) {
  for (const char* tool : {"my_db_drop", "read_mcp_resource"})
    endPart(tool,
            R"("status":"error","error":"The user rejected permission to use this specific tool call.")");
  EXPECT_EQ(calls("status"), (Strings{"unknown", "unknown"}));
}

TEST_F(OpenCodeTrap, AnInterruptedCommandHasNotFailed) {
  for (const std::string code : {"null", "3"}) {
    finish("bash", R"("output":"x\n\n<shell_metadata>\nUser aborted the command\n</shell_metadata>",)"
                   R"("metadata":{"exit":)" +
                       code + "}");
  }
  EXPECT_EQ(calls("status"), (Strings{"unknown", "failed"}));
}

TEST_F(OpenCodeTrap, ThePluginsListTellsAServersToolFromACustomOne) {
  for (const char* tool : {"my_db_run_query", "a_b_c", "own_tool"}) finish(tool, R"("output":"")");
  EXPECT_EQ(calls("category"), (Strings{"mcp", "mcp", "other"}));
  EXPECT_EQ(calls("capability").at(0), "mcp:my_db/run_query");
}

TEST_F(OpenCodeTrap, APatchNamesItsFiles) {
  writeText(project + "/new", "x\n");
  finish("apply_patch", R"("output":"")", R"({"patchText":)" + jsonString(kAddsAFile) + "}");
  EXPECT_EQ(changes(), Strings{"created"});
}

TEST_F(OpenCodeTrap, ASubagentsEndIsNotItsParents) {
  const std::string top = std::exchange(session, "ses_child");
  publish("session.created", R"("info":{"agent":"explore","parentID":")" + top + "\"}");
  prompt("small");
  publish("session.idle");
  publish("session.idle");
  handle("dispose", "", "");
  session = top;
  EXPECT_EQ(layout().listSessions().size(), 1U);
  EXPECT_EQ(show()["ended"].boolean(), false);
  EXPECT_FALSE(show()["model"].given());
  ASSERT_EQ(bodies<SubagentStopped>().size(), 1U);
  EXPECT_EQ(bodies<SubagentStopped>().front().agentType, Identifier::of("explore"));
}

TEST_F(ClientTrap, ANamedClientHearsOfNoFailure) {
  variables["TACET_INGEST_URL"] = "https://a.example";  // Lacks its key, which others are told.
  const std::string store = variables["TACET_DIR"];
  for (const std::string client : {"gemini", "copilot", "opencode", "cursor", "tomorrow"}) {
    variables["TACET_DIR"] = store;
    for (const auto& [input, reason] :
         {std::pair{"", GapReason::InputEmpty}, std::pair{"{", GapReason::InputNotJson},
          std::pair{"[1]", GapReason::InputWronglyTyped}}) {
      deliver(client, input);
      EXPECT_EQ(records(layout().ledger()).back().as<Gap>()->reason, reason) << client;
    }
    const RunResult result = run({programPath("tacet-hook"), "--nonsense", "--client", client}, "{");
    EXPECT_EQ(std::to_string(result.status) + result.out + result.err, "0");
    variables["TACET_DIR"] = home + "/.gitconfig/store";
    deliver(client, payload("SessionStart"));
  }
}

}  // namespace
}  // namespace tacet::test
