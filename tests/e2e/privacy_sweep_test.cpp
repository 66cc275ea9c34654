// Marks each member of the captured payloads and transcripts in turn, and looks for the marker in all that
// tacet then writes, sends, prints and exports. `--gtest_random_seed=N` tries other markers and places.

#include <sqlite3.h>

#include <random>
#include <set>

#include "config/text.h"
#include "hook/event.h"
#include "ops/sql/sqlite.h"
#include "store/hex.h"
#include "tests/support/mock_server.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

/// A string's place is its members' names from the top, as in `.tool_input.command`. A place that ends in
/// this stands for a new member of that object.
constexpr std::string_view kNewMember = ".+";

/// A place that ends in this stands for all the places below it at once.
constexpr std::string_view kAllBelow = ".*";

bool covers(std::string_view place, const std::string& here) {
  return place == here ||
         (place.ends_with(kAllBelow) && (here + ".").starts_with(place.substr(0, place.size() - 1)));
}

using Places = std::set<std::string>;

void collectPlaces(Json value, const std::string& here, Places& places) {
  if (value.string()) places.insert(here);
  if (value.isObject()) places.insert(here + std::string(kNewMember));
  for (const Json item : value.items()) collectPlaces(item, here, places);
  for (const auto& [name, member] : value.members()) {
    collectPlaces(member, here + "." + std::string(name), places);
  }
}

/// One captured file: a payload, or a transcript's lines.
struct Capture {
  std::string name;
  std::vector<JsonDocument> lines;
  Places places;
};

std::vector<Capture> capturesIn(const std::string& folder, std::string_view extension) {
  std::vector<Capture> captures;
  for (const std::string& file : filesUnder(folder)) {
    if (!file.ends_with(extension)) continue;
    Capture& capture = captures.emplace_back(Capture{.name = file.substr(folder.size() + 1)});
    const std::string text = readText(file);
    for (const std::string_view line : split(text, '\n')) {
      collectPlaces(capture.lines.emplace_back(std::string(line)).root(), "", capture.places);
    }
  }
  return captures;
}

Places placesIn(const std::vector<Capture>& captures) {
  Places places;
  for (const Capture& capture : captures) places.insert(capture.places.begin(), capture.places.end());
  return places;
}

class PrivacySweep : public Sandbox {
 protected:
  PrivacySweep() : Sandbox(Medium::Memory) {
    for (int letter = 0; letter < 12; ++letter) marker += static_cast<char>('g' + random_() % 20);
  }

  /// The marker looks like an identifier, which is the hardest kind to keep out. Where the docs say that an
  /// identifier is kept, it comes as part of a path.
  std::string marked(const Capture& capture, const std::string& place) {
    std::string text;
    for (const JsonDocument& line : capture.lines) text += marked(line.root(), "", place) + "\n";
    return text;
  }

  void expectClean(std::string_view text, const std::string& what) const {
    const std::size_t at = text.find(marker);
    EXPECT_EQ(at, std::string::npos) << what << ": " << text.substr(at - std::min<std::size_t>(at, 120), 300);
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find_first_not_of("0123456789abcdef", start), text.size());
      if (end - start != 64) continue;
      EXPECT_FALSE(plainHashes_.contains(std::string(text.substr(start, 64)))) << what << ": a plain hash";
    }
  }

  void expectCleanRun(const RunResult& result, const std::string& what) const {
    EXPECT_LE(result.status, 1) << what << ": " << result.err;
    expectClean(result.out + result.err, what);
  }

  void expectCleanStore(const std::string& what) const {
    for (const std::string& file : filesUnder(layout().root())) expectClean(file + readText(file), what);
  }

  /// Every way out of the store.
  void expectCleanOutlets() {
    MockServer server;
    variables["TACET_INGEST_KEY"] = "key";
    for (const std::string target : {"INGEST", "CLICKHOUSE", "LOKI", "OTLP"}) {
      variables["TACET_" + target + "_URL"] = server.url() + "/" + target;
    }
    expectCleanRun(tacet({"spool", "drain", "--backfill", "--max-records", "1000000", "--max-bytes",
                          "1000000000", "--max-elapsed-ms", "600000"}),
                   "drain");
    std::set<std::string> reached;
    for (const MockRequest& request : server.requests()) {
      reached.insert(request.path);
      expectClean(request.path + request.body, request.path);
      for (const auto& [name, value] : request.headers) expectClean(value, name);
    }
    EXPECT_EQ(reached.size(), 4U);
    for (const char* format : {"tacet", "vevb", "csv"}) {
      const RunResult exported = tacet({"export", "--all", "--format", format, "-o", "-"});
      EXPECT_TRUE(contains(exported.out, "evidence.log.opened")) << exported.err;
      expectCleanRun(exported, format);
    }
    for (const char* command : {"sessions", "events", "stats", "usage", "verify"}) {
      expectCleanRun(tacet({command, "--json"}), command);
    }
    expectCleanStore("the store");
  }

  std::string marker;
  Places identifiers;

 private:
  std::string marked(Json value, const std::string& here, const std::string& place) {
    if (value.string() && covers(place, here)) return jsonString(markedText(value.text(), here));
    if (!(place.starts_with(here) || covers(place, here)) || !(value.isObject() || value.isArray()))
      return value.canonical();
    Strings parts;
    for (const Json item : value.items()) parts.push_back(marked(item, here, place));
    for (const auto& [name, member] : value.members()) {
      parts.push_back(jsonString(name) + ":" + marked(member, here + "." + std::string(name), place));
    }
    if (value.isObject() && covers(place, here + std::string(kNewMember))) {
      parts.push_back(jsonString(marker) + ":" + jsonString(marker));
    }
    std::string text;
    for (const std::string& part : parts) text += (text.empty() ? "" : ",") + part;
    return value.isObject() ? "{" + text + "}" : "[" + text + "]";
  }

  std::string markedText(std::string_view original, const std::string& place) {
    const std::string mark = identifiers.contains(place) ? marker + "/" + marker : marker;
    const std::string text(original);
    const std::string chosen = Strings{mark, mark + text, text + mark, text + " " + mark}[random_() % 4];
    plainHashes_.insert(sha256(chosen).text());
    return chosen;
  }

  std::mt19937 random_{static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
  std::set<std::string> plainHashes_;
};

/// Leaves, of a session's payloads with the same event, tool and members, only the first.
void dropRepeatedShapes(std::vector<Capture>& captures) {
  std::set<std::pair<std::string, Places>> shapes;
  std::erase_if(captures, [&shapes](const Capture& capture) {
    const HookEvent event = readEvent(capture.lines.front().root());
    std::string shape = parentOf(capture.name) + event.name;
    for (const CallReport& call : event.calls) shape += call.tool + std::string(nameOf(call.outcome.status));
    return !shapes.emplace(shape, capture.places).second;
  });
}

/// In a session of its own, a call is no duplicate of the same call marked elsewhere.
std::string inOwnSession(std::string payload, int number) {
  for (const std::string name :
       {"session_id", "sessionId", "sessionID", "conversation_id", "parent_agent_id", "parentAgentId"}) {
    const std::string member = '"' + name + R"(":")";
    for (auto at = payload.find(member); at != std::string::npos; at = payload.find(member, at + 1))
      payload.insert(at + member.size(), std::to_string(number) + "-");
  }
  return payload;
}

TEST_F(PrivacySweep, NoStringOfAPayloadGetsOut) {
  identifiers = {".agent_type",
                 ".command_name",
                 ".hook_event_name",
                 ".model",
                 ".session_id",
                 ".tool_calls.tool_name",
                 ".tool_calls.tool_use_id",
                 ".tool_input.skill",
                 ".tool_input.subagent_type",
                 ".tool_name",
                 ".tool_use_id",
                 ".tool_response.commandName"};
  // Gemini CLI and Copilot CLI
  identifiers.insert({".mcp_context.server_name", ".mcp_context.tool_name", ".tool_input.agent_name",
                      ".agentType", ".parent_agent_id", ".parentAgentId", ".sessionId",
                      ".tool_input.agent_type", ".toolArgs.agent_type", ".toolName"});
  // OpenCode
  identifiers.insert({".event.properties.info.agent", ".event.properties.info.parentID",
                      ".event.properties.info.version", ".event.properties.part.callID",
                      ".event.properties.part.state.input.subagent_type", ".event.properties.part.tool",
                      ".event.properties.sessionID", ".input.args.subagent_type", ".input.callID",
                      ".input.sessionID", ".input.tool", ".output.message.model.modelID"});
  // Cursor
  identifiers.insert({".conversation_id", ".cursor_version", ".mcp_server_name", ".parent_conversation_id",
                      ".subagent_type"});
  auto captures = capturesIn(sourcePath("tests/fixtures/payloads"), ".json");
  dropRepeatedShapes(captures);
  const Places places = placesIn(captures);
  ASSERT_GT(places.size(), 100U);
  int round = 0;
  for (const std::string& place : places) {
    ++round;
    for (const Capture& capture : captures) {
      if (!capture.places.contains(place)) continue;
      expectCleanRun(hook(inOwnSession(marked(capture, place), round)), place + " of " + capture.name);
    }
  }
  expectCleanOutlets();
}

class TranscriptSweep : public PrivacySweep, public ::testing::WithParamInterface<const char*> {};

TEST_P(TranscriptSweep, NoStringOfATranscriptGetsOut) {
  identifiers = {".message.content.id",   ".message.content.input.subagent_type",
                 ".message.content.name", ".message.id",
                 ".message.model",        ".sessionId",
                 ".payload.call_id",      ".payload.id",
                 ".payload.item.id",      ".payload.item.server",
                 ".payload.item.tool",    ".payload.model",
                 ".payload.name",         ".payload.namespace",
                 ".payload.response_id"};
  auto captures = capturesIn(sourcePath("tests/fixtures/transcripts"), ".jsonl");
  std::erase_if(captures, [](const Capture& capture) { return !capture.name.starts_with(GetParam()); });
  const Places places = placesIn(captures);
  ASSERT_GT(places.size(), 100U);
  int round = 0;
  // All that leaves a store is made from its files, so a sample of the stores is enough for the outlets.
  Strings stores;
  for (const std::string& place : places) {
    const std::string folder = root + "/" + std::to_string(++round);
    for (const Capture& capture : captures) {
      if (capture.places.contains(place)) writeText(folder + "/" + capture.name, marked(capture, place));
    }
    // Import adds only what a store lacks.
    variables["TACET_DIR"] = folder + "-store";
    expectCleanRun(tacet({"import", folder}), place);
    if (!pathExists(layout().root())) continue;
    expectCleanStore(place);
    if (round % 16 == 0) stores.push_back(layout().root());
  }
  ASSERT_GT(stores.size(), 4U);
  for (const std::string& store : stores) {
    variables["TACET_DIR"] = store;
    expectCleanOutlets();
  }
}

INSTANTIATE_TEST_SUITE_P(Client, TranscriptSweep, ::testing::Values("claude", "codex"));

/// These clients' lines have several hundred places, most of them in telemetry and in copies of hooks'
/// payloads. So all that is below a member's member is marked in one round.
class GroupedSweep : public PrivacySweep {
 protected:
  using Writer = std::function<void(const std::string& path, const std::string& lines)>;

  void sweep(std::vector<Capture> captures, const Writer& write) {
    for (Capture& capture : captures) capture.places = grouped(capture.places);
    const Places places = placesIn(captures);
    ASSERT_GT(places.size(), 30U);
    int round = 0;
    std::size_t imported = 0;
    for (const std::string& place : places) {
      const std::string folder = root + "/" + std::to_string(++round);
      for (const Capture& capture : captures) write(folder + "/" + capture.name, marked(capture, place));
      variables["TACET_DIR"] = folder + "-store";
      expectCleanRun(tacet({"import", folder}), place);
      if (!pathExists(layout().root())) continue;
      expectCleanStore(place);
      if (++imported == places.size() / 2) expectCleanOutlets();
      std::erase_if(variables, [](const auto& entry) { return entry.first.ends_with("_URL"); });
    }
    EXPECT_GT(imported, places.size() * 3 / 4);
  }

 private:
  static Places grouped(const Places& places) {
    Places groups;
    for (const std::string& place : places) {
      const std::size_t second = place.find('.', 1);
      const std::size_t third = second == std::string::npos ? second : place.find('.', second + 1);
      groups.insert(third == std::string::npos ? place : place.substr(0, third) + std::string(kAllBelow));
    }
    return groups;
  }
};

TEST_F(GroupedSweep, NoStringOfGeminisTranscriptGetsOut) {
  identifiers = {".id",
                 ".model",
                 ".sessionId",
                 ".toolCalls.args.agent_name",
                 ".toolCalls.displayName",
                 ".toolCalls.name"};
  sweep(capturesIn(sourcePath("tests/fixtures/transcripts/gemini-full"), ".jsonl"), writeText);
}

TEST_F(GroupedSweep, NoStringOfCopilotsTranscriptGetsOut) {
  identifiers = {".id",
                 ".data.arguments.agent_type",
                 ".data.copilotVersion",
                 ".data.mcpServerName",
                 ".data.mcpToolName",
                 ".data.sessionId",
                 ".data.toolCallId",
                 ".data.toolName",
                 ".data.usage.model"};
  sweep(capturesIn(sourcePath("tests/fixtures/transcripts/copilot-full"), ".jsonl"), writeText);
}

TEST_F(GroupedSweep, NoStringOfOpenCodesDatabaseGetsOut) {
  identifiers = {".data.callID", ".data.modelID", ".data.state.input.subagent_type", ".data.tool", ".id",
                 ".parent_id",   ".version"};
  const Database dump(":memory:", SQLITE_OPEN_READWRITE, 0);
  dump.execute(readText(sourcePath("tests/fixtures/transcripts/opencode-full/opencode.sql")).c_str());
  Capture capture{.name = "opencode.db"};
  for (Statement rows = dump.prepare(R"(
         SELECT json_object('kind', 0, 'id', id, 'parent_id', parent_id, 'directory', directory, 'title', title,
                            'slug', slug, 'version', version, 'time_created', time_created) FROM session
         UNION ALL SELECT json_object('kind', 1, 'id', id, 'session_id', session_id, 'time_created', time_created,
                                      'data', json(data)) FROM message
         UNION ALL SELECT json_object('kind', 2, 'id', id, 'message_id', message_id, 'time_created', time_created,
                                      'data', json(data)) FROM part)");
       rows.step();) {
    collectPlaces(capture.lines.emplace_back(std::string(rows.text(0))).root(), "", capture.places);
  }
  sweep({capture}, [](const std::string& path, std::string lines) {
    makeFolders(parentOf(path));
    const Database database(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, 0);
    std::ranges::replace(lines, '\n', ',');
    std::string columns = "0 AS time_updated";
    for (const std::string name : {"id", "parent_id", "directory", "title", "slug", "version", "time_created",
                                   "session_id", "message_id", "data"})
      columns += ", json_extract(value, '$." + name + "') AS " + name;
    Count kind = 0;
    for (const std::string table : {"session", "message", "part"}) {
      database
          .prepare("CREATE TABLE " + table + " AS SELECT " + columns +
                   " FROM json_each(?) WHERE json_extract(value, '$.kind') = ?")
          .run({"[" + lines + "{}]", kind++});
    }
  });
}

}  // namespace
}  // namespace tacet::test
