// What one tool event costs, beside the floor and a bash + jq hook.

#include "store/file.h"
#include "store/json.h"
#include "store/json_writer.h"
#include "tests/bench/large_store.h"
#include "tests/bench/report.h"

namespace tacet::bench {
namespace {

constexpr int kRounds = 500;
constexpr int kSearchRounds = 100;
constexpr int kLargeEditRounds = 30;

/// Another program in the hook's place, with the same input and a log of its own.
Contender rival(const std::string& name, const std::string& program, const Workbench& bench, Command hook) {
  hook.arguments = {program, bench.root + "/" + std::string(lastPartOf(program)) + ".log"};
  return {name, [hook](int /*round*/) { return execute(hook).milliseconds; }};
}

void addShellEvents(const std::string& suffix, const Workbench& bench, std::vector<Contender>& contenders) {
  // An outcome is of the round before, so that it follows its request in whatever order a round is run.
  execute(bench.shellCall("PreToolUse", 0));
  contenders.push_back({"PreToolUse" + suffix, [&bench](int round) {
                          return execute(bench.shellCall("PreToolUse", round + 1)).milliseconds;
                        }});
  contenders.push_back({"PostToolUse" + suffix, [&bench](int round) {
                          return execute(bench.shellCall("PostToolUse", round)).milliseconds;
                        }});
}

Count verifiedRecords(const Workbench& bench) {
  return JsonDocument(execute(bench.tacet({"verify", "--json"})).out)["records"].integer().value();
}

void measureToolEvents() {
  printHeading("A 1 KB shell event, median of " + std::to_string(kRounds) +
               " (large: 100,000 records in the session, 10,000 sessions in the store)");
  const Workbench small;
  const Workbench large;
  small.startTurn();
  large.startTurn();
  growSession(large, 100'000);
  addSessions(large, 9'999, 1);

  const Command sample = small.shellCall("PostToolUse", 0);
  std::vector<Contender> contenders{rival("floor", programPath("bench-floor"), small, sample),
                                    rival("bash + jq", sourcePath("tests/bench/jq-hook"), small, sample)};
  addShellEvents("", small, contenders);
  addShellEvents(", large", large, contenders);
  const Count recordsBefore = verifiedRecords(small) + verifiedRecords(large);
  const std::int64_t bytesBefore = bytesUnder(small.layout().root());
  const auto timings = interleave(contenders, kRounds);
  constexpr Count kCalls = kRounds + 1;
  require(verifiedRecords(small) + verifiedRecords(large) == recordsBefore + 4 * kCalls,
          "a record for each event");
  const std::int64_t stored = bytesUnder(small.layout().root()) - bytesBefore;

  for (const Contender& contender : contenders) printTiming(contender.name, timings.at(contender.name));
  for (const std::string event : {"PreToolUse", "PostToolUse"}) {
    const double median = timings.at(event).median;
    printFigure(event + " / floor", median / timings.at("floor").median, "x", atMost(1.5));
    printFigure(event + ", large / new", timings.at(event + ", large").median / median, "x", atMost(1.1));
    printFigure(event + ", large, resident", peakMegabytes(large.shellCall(event, 2 * kRounds)), "MB",
                atMost(8));
  }
  printFigure("stored for a shell call", static_cast<double>(stored) / kCalls, "bytes", atMost(1200));
}

/// The events that look for an id through the whole session, and do not find it.
void measureSearches() {
  printHeading("Events with an unknown id, in sessions of 10,000 and 100,000 records, median of " +
               std::to_string(kSearchRounds));
  const Workbench shorter;
  const Workbench longer;
  for (const Workbench* bench : {&shorter, &longer}) bench->startTurn();
  growSession(shorter, 10'000);
  growSession(longer, 100'000);
  const auto notification = [](const Workbench& bench, int round) {
    return bench.hook("UserPromptSubmit", R"("prompt":"<task-notification><task-id>b)" +
                                              std::to_string(10'000'000 + round) + "</task-id><tool-use-id>" +
                                              toolCallId(round) + R"(</tool-use-id></task-notification>")");
  };
  const auto subagent = [](const Workbench& bench, int round) {
    return bench.hook("SubagentStart",
                      R"("agent_type":"Explore","agent_id":"a)" + std::to_string(10'000'000 + round) + "\"");
  };
  const auto compare = [&](const std::string& name, const auto& event) {
    const Count before = verifiedRecords(longer);
    const auto timings =
        interleave({{"shorter", [&](int round) { return execute(event(shorter, round)).milliseconds; }},
                    {"longer", [&](int round) { return execute(event(longer, round)).milliseconds; }}},
                   kSearchRounds);
    require(verifiedRecords(longer) == before + kSearchRounds + 1, "a record for each event");
    for (const auto& [session, timing] : timings) printTiming(name + ", " + session, timing);
    printFigure(name + ", longer / shorter", timings.at("longer").median / timings.at("shorter").median, "x",
                atMost(1.2));
  };
  compare("task notification", notification);
  compare("subagent's start", subagent);
}

/// A client's events as templates, in which `@` stands for a number that is new for each event or call.
struct ClientEvents {
  std::string name;
  std::string prompt;
  std::string request;
  std::string outcome;
};

std::vector<ClientEvents> otherClients() {
  const std::string input = R"({"command":"git diff --stat && make -j2 test 2>&1 | tail -n 20",)"
                            R"("description":"Run the tests @ )" +
                            std::string(500, '.') + "\"}";
  const auto timed = [](const std::string& event) {
    return R"("session_id":"s","timestamp":"@","hook_event_name":")" + event + "\",";
  };
  const auto cursor = [](const std::string& event) {
    return R"("conversation_id":"s","cursor_version":"3.4.1","hook_event_name":")" + event + "\",";
  };
  const std::string geminiCall = R"("tool_name":"run_shell_command","tool_input":)" + input;
  const std::string copilotCall = R"("tool_name":"Bash","tool_input":)" + input;
  const std::string cursorCall =
      R"("tool_name":"Shell","tool_use_id":"toolu_01A09q90qw@","tool_input":)" + input;
  const std::string openCodeCall = R"("input":{"tool":"bash","sessionID":"s","callID":"toolu_01A09q90qw@")";
  return {
      {"gemini", timed("BeforeAgent") + R"("prompt":"go")", timed("BeforeTool") + geminiCall,
       timed("AfterTool") + geminiCall +
           R"(,"tool_response":{"llmContent":"Output: ok\nProcess Group PGID: 9","returnDisplay":"ok"})"},
      {"copilot", timed("UserPromptSubmit") + R"("prompt":"go")", timed("PreToolUse") + copilotCall,
       timed("PostToolUse") + copilotCall +
           R"(,"tool_result":{"result_type":"success",)"
           R"("text_result_for_llm":"ok\n<shellId: 1 completed with exit code 0>"})"},
      {"opencode", R"("hook_event_name":"chat.message","input":{"sessionID":"s"},"output":{"parts":[]})",
       R"("hook_event_name":"tool.execute.before",)" + openCodeCall + R"(},"output":{"args":)" + input + "}",
       R"("hook_event_name":"tool.execute.after",)" + openCodeCall + R"(,"args":)" + input +
           R"(},"output":{"output":"ok","metadata":{"exit":0}})"},
      {"cursor", cursor("beforeSubmitPrompt") + R"("prompt":"go")", cursor("preToolUse") + cursorCall,
       cursor("postToolUse") + cursorCall + R"(,"tool_output":"{\"exitCode\":0}","duration":1840)"}};
}

Command clientEvent(const Workbench& bench, const std::string& client, std::string members, int number) {
  for (auto at = members.find('@'); at != std::string::npos; at = members.find('@', at))
    members.replace(at, 1, std::to_string(number));
  JsonWriter out;
  out.object([&] { out.field("cwd", bench.project); });
  std::string payload = out.take();
  payload.insert(1, members + ",");
  return bench.command({programPath("tacet-hook"), "--client", client}, payload);
}

void measureOtherClients() {
  printHeading("The same event from the other clients, median of " + std::to_string(kRounds));
  for (const ClientEvents& client : otherClients()) {
    const Workbench bench;
    const auto send = [&](const std::string& members, int number) {
      return execute(clientEvent(bench, client.name, members, number)).milliseconds;
    };
    send(client.prompt, 0);
    send(client.request, 0);
    const auto timings = interleave({rival("floor", programPath("bench-floor"), bench,
                                           clientEvent(bench, client.name, client.outcome, 0)),
                                     {"request", [&](int round) { return send(client.request, round + 1); }},
                                     {"outcome", [&](int round) { return send(client.outcome, round); }}},
                                    kRounds);
    const JsonDocument shown(execute(bench.tacet({"show", "last", "--json"})).out);
    const auto calls = shown["toolCalls"].items();
    require(calls.size() == kRounds + 2 && calls.at(kRounds)["status"].text() == "succeeded",
            "each call with its outcome");
    for (const std::string event : {"request", "outcome"}) {
      const std::string name = client.name + " " + event;
      printTiming(name, timings.at(event));
      printFigure(name + " / floor", timings.at(event).median / timings.at("floor").median, "x", atMost(1.5));
    }
  }
}

void measureLargeEdit() {
  printHeading("The outcome of an Edit, with the 5 MB file in its payload, median of " +
               std::to_string(kLargeEditRounds));
  const Workbench bench;
  bench.startTurn();
  std::string content;
  while (content.size() < 5'000'000)
    content += "  total += weigh(items[index], \"default\");  // a line of code\n";
  const auto event = [&](const std::string& name, int round) {
    JsonWriter out;
    out.object([&] {
      out.field("tool_name", std::string_view("Edit")).field("tool_use_id", toolCallId(round));
      out.key("tool_input").object([&] { out.field("file_path", bench.project + "/large.c"); });
      if (name == "PostToolUse") out.key("tool_response").object([&] { out.field("originalFile", content); });
    });
    return bench.hook(name, std::string_view(out.text()).substr(1, out.text().size() - 2));
  };
  const auto edit = [&](int round) {
    execute(event("PreToolUse", round));
    replaceFile(bench.project + "/large.c", content + std::to_string(round), Durability::Synced);
    return event("PostToolUse", round);
  };

  const auto timings =
      interleave({rival("bash + jq", sourcePath("tests/bench/jq-hook"), bench, event("PostToolUse", 0)),
                  {"tacet-hook", [&](int round) { return execute(edit(round)).milliseconds; }}},
                 kLargeEditRounds);
  const JsonDocument shown(execute(bench.tacet({"show", "last", "--json"})).out);
  require(shown["fileChanges"].items().size() == kLargeEditRounds + 1, "a file change for each edit");
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  printFigure("tacet-hook / bash + jq", timings.at("tacet-hook").median / timings.at("bash + jq").median, "x",
              atMost(1));
  printFigure("resident", peakMegabytes(edit(kLargeEditRounds + 1)), "MB");
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark([] {
    tacet::bench::measureToolEvents();
    tacet::bench::measureSearches();
    tacet::bench::measureOtherClients();
    tacet::bench::measureLargeEdit();
  });
}
