#include "tests/transcript/transcript_sandbox.h"

#include <sqlite3.h>

#include <algorithm>

namespace tacet::test {

Totals totalsOf(const JsonDocument& manifest) {
  const auto count = [&manifest](std::string_view name) {
    return manifest["tokens"][name].integer().value_or(0);
  };
  return {count("input_tokens") - count("cached_input_tokens"), count("cache_creation_input_tokens"),
          count("cache_read_input_tokens") + count("cached_input_tokens"), count("output_tokens")};
}

std::string captured(const std::string& name) {
  return sourcePath("tests/fixtures/transcripts/" + name);
}

JsonDocument manifestOf(const std::string& name) {
  return JsonDocument(readText(captured(name) + "/manifest.json"));
}

Database openDatabase(const std::string& path) {
  makeFolders(parentOf(path));
  Database database(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, 0);
  database.execute("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL");
  return database;
}

std::string ClaudeLines::line(std::string_view members) {
  at_.ms += 1000;
  return R"({"timestamp":")" + at_.text() + R"(","cwd":)" + jsonString(cwd) + "," + std::string(members) +
         "}\n";
}

std::string ClaudeLines::user(const std::string& content) {
  return line(R"("type":"user","message":{"role":"user","content":)" + content + "}");
}

std::string ClaudeLines::call(std::string_view id, std::string_view tool, std::string_view input) {
  return line(R"("type":"assistant","message":{"content":[{"type":"tool_use","id":)" + jsonString(id) +
              R"(,"name":)" + jsonString(tool) + R"(,"input":)" + std::string(input) + "}]}");
}

std::string ClaudeLines::result(std::string_view id, std::string_view text, bool error) {
  return user(R"([{"type":"tool_result","tool_use_id":)" + jsonString(id) + R"(,"content":)" +
              jsonString(text) + (error ? R"(,"is_error":true}])" : "}]"));
}

std::string ClaudeLines::reply(std::string_view id, Count output, std::string_view model) {
  return line(R"("type":"assistant","message":{"id":)" + jsonString(id) + R"(,"model":)" + jsonString(model) +
              R"(,"content":[{"type":"text","text":"Done"}],"usage":{"input_tokens":10,)"
              R"("cache_creation_input_tokens":100,"cache_read_input_tokens":1000,"output_tokens":)" +
              std::to_string(output) + "}}");
}

std::string joined(const Strings& parts) {
  std::string text;
  for (const std::string& part : parts) text += part;
  return text;
}

std::string codexLine(std::string_view type, std::string_view payload, int second) {
  return R"({"timestamp":)" + std::to_string(1'772'359'200 + second) + R"(,"type":)" + jsonString(type) +
         R"(,"payload":{)" + std::string(payload) + "}}\n";
}

std::string TranscriptSandbox::transcriptPath(const std::string& id) const {
  return home + "/.claude/projects/-project/" + (id.empty() ? session : id) + ".jsonl";
}

void TranscriptSandbox::append(const std::string& path, std::string_view text) const {
  File::openToAppend(path).write(text);
}

void TranscriptSandbox::place(const std::string& name) const {
  if (name.starts_with("opencode")) {
    openDatabase(home + "/.local/share/opencode/opencode.db")
        .execute(readText(captured(name) + "/opencode.sql").c_str());
    return;
  }
  const std::string folder = home + "/." + name.substr(0, name.find('-'));
  for (const std::string& file : filesUnder(captured(name))) {
    writeText(folder + file.substr(captured(name).size()), readText(file));
  }
}

JsonDocument TranscriptSandbox::succeed(Strings arguments) const {
  arguments.emplace_back("--json");
  const RunResult result = tacet(arguments);
  EXPECT_EQ(result.status, 0) << arguments.front() << ": " << result.err;
  return result.json();
}

Totals TranscriptSandbox::usage(Strings options) const {
  options.insert(options.begin(), "usage");
  const JsonDocument report = succeed(options);
  Totals totals;
  for (const char* name : {"input", "cacheWrite", "cacheRead", "output"}) {
    totals.push_back(report["totals"][name].integer().value());
  }
  return totals;
}

void TranscriptSandbox::expectEverywhere(Strings paths, const Totals& expected) {
  Strings direct{"--from"};
  direct.insert(direct.end(), paths.begin(), paths.end());
  EXPECT_EQ(usage(direct), expected) << paths.front();
  for (std::size_t order = 0; order < std::min<std::size_t>(paths.size(), 2); ++order) {
    useFreshStore();
    for (const std::string& path : paths) succeed({"import", path});
    EXPECT_EQ(usage(), expected) << paths.front();
    std::ranges::reverse(paths);
  }
}

Strings TranscriptSandbox::view(const std::string& name, const Strings& options) const {
  Strings arguments{"transcript", "show", name};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const JsonDocument shown = succeed(arguments);
  Strings found;
  for (const Json line : shown.root().items()) {
    std::string& text = found.emplace_back(line["kind"].text());
    for (const char* member : {"tool", "status"}) {
      if (line[member].given()) text.append(" ").append(line[member].text());
    }
    text.append(": ").append(line["text"].text());
  }
  return found;
}

Strings TranscriptSandbox::calls() const {
  const JsonDocument shown = show();
  Strings found;
  for (const Json call : shown["toolCalls"].items()) {
    found.push_back(std::string(call["tool"].text()) + " " + std::string(call["status"].text()));
  }
  return found;
}

std::string TranscriptSandbox::evidence() const {
  std::string all;
  for (const std::string& file : filesUnder(layout().sessions())) all += readText(file);
  return all;
}

}  // namespace tacet::test
