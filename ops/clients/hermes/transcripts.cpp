// Hermes Agent: `state.db`, or one `sessions/<id>.jsonl` a session before 2026.5.28. A row and a line have
// the same members. Hermes runs no hook of ours, so its sessions are only ever imported.

#include <algorithm>
#include <ctime>
#include <deque>
#include <map>
#include <utility>

#include "config/text.h"
#include "ops/clients/hermes/copied_rows.h"
#include "ops/clients/table.h"
#include "ops/transcript/folders.h"
#include "ops/transcript/lines.h"
#include "store/file.h"

namespace tacet::hermes {
namespace {

constexpr std::size_t kShortResultBytes = 300;
constexpr std::string_view kEncodedContent{"\0json:", 6};

/// Hermes writes local time with no offset.
std::optional<Timestamp> hermesTime(Node value) {
  const auto time = readTime(value);
  const auto text = value.text();
  if (!time || !contains(text, ":") || text.find_first_of("Zz+-", 11) != std::string_view::npos) return time;
  const std::time_t seconds = time->ms / 1000;
  std::tm fields{};
  ::gmtime_r(&seconds, &fields);
  fields.tm_isdst = -1;
  return Timestamp{std::max<Count>(std::mktime(&fields), 1) * 1000 + time->ms % 1000};
}

/// Hermes's own words for a call that it did not run.
bool isRefusal(std::string_view text) {
  const auto opening = text.substr(0, kShortResultBytes);
  return (opening.starts_with("Tool '") && contains(opening, "' does not exist")) ||
         opening.starts_with("Skipped: ") || opening.starts_with("[Tool execution cancelled") ||
         opening.starts_with("[Tool execution skipped");
}

/// A result has no error flag. A structured one says so itself, and only a short plain one is searched.
Outcome outcomeOf(std::string_view text, Category category) {
  if (isRefusal(text)) return {.status = CallStatus::Refused};
  NodeParser parser;
  const Node result = trimmed(text).starts_with('{') ? parser.parse(text) : Node();
  const Node error = result["error"];
  const auto exitCode = result["exit_code"].integer();
  bool failed = result["success"].isFalse() || result["status"].text() == "error" ||
                exitCode.value_or(0) != 0 || text.starts_with("Error executing tool") ||
                (error.isString() ? !trimmed(error.text()).empty() : error.given() && !error.isFalse());
  if (!result.isObject() && text.size() <= kShortResultBytes) {
    const std::string words = lowercased(text);
    failed = contains(words, "error") || contains(words, "failed") || contains(words, "permission denied");
  }
  return {.status = failed ? CallStatus::Failed : CallStatus::Succeeded,
          .exitCode = category == Category::Shell ? exitCode : std::nullopt};
}

class HermesDecoder final : public LineDecoder {
 public:
  using LineDecoder::LineDecoder;

  void leaveOut(HermesCopies copies) { copies_ = std::move(copies); }

  /// The database counts tokens for a whole session, not for each response.
  void readTotals(Node session) {
    TranscriptEvent used = event(EntryKind::Usage);
    const std::string id = "hermes:" + source().sessionId;
    used.at = source().startedAt;
    used.id = id;
    used.model = session["model"].text();
    used.counts = {readCount(session["input_tokens"]), readCount(session["cache_write_tokens"]),
                   readCount(session["cache_read_tokens"]), readCount(session["output_tokens"])};
    used.microUsd = readMicroUsd(session["actual_cost_usd"]);
    // The estimate stays at zero for a model whose price Hermes does not know.
    const auto estimate = readMicroUsd(session["estimated_cost_usd"]);
    if (!used.microUsd && estimate.value_or(0) > 0) used.microUsd = estimate;
    emit(used);
  }

  void finish() override {
    for (const Call& call : unnamed_) emitCall(call);
    unnamed_.clear();
  }

 private:
  struct Call {
    std::string id;  ///< As the provider gave it.
    std::string tool;
    std::string input;
    Timestamp at;
  };

  std::optional<Timestamp> timeOf(Node line) const override { return hermesTime(line["timestamp"]); }
  bool atRest() const override { return false; }

  void decode(Node line) override {
    if (!wantsText()) return;
    const auto role = line["role"].text();
    Node content = line["content"];
    if (content.text().starts_with(kEncodedContent)) {
      content = inner_.parse(content.text().substr(kEncodedContent.size()));
    }
    const std::string text = content.isObject() ? content.json() : textOf(content);
    TranscriptEvent compaction = event(EntryKind::Compaction);
    if (copies_.compactions.contains(compaction.line)) emit(compaction);
    if (copies_.rows.contains(compaction.line)) return;
    if (role == "tool") {
      readResult(line, text);
    } else if (role == "system" || role == "developer" || isHermesSummary(text)) {
      emitText(EntryKind::Metadata, text);
    } else if (role == "user") {
      finish();
      TranscriptEvent said = event(EntryKind::User);
      said.text = text;
      said.prompt = true;
      emit(said);
    } else if (role == "assistant") {
      const auto reasoning = line["reasoning"].text();
      emitText(EntryKind::Thinking,
               trimmed(reasoning).empty() ? line["reasoning_content"].text() : reasoning);
      emitText(EntryKind::Assistant, text);
      readCalls(line["tool_calls"]);
    } else if (role == "session_meta") {
      emitText(EntryKind::Metadata, "model: " + std::string(line["model"].text()));
    } else {
      throw MalformedLine();
    }
    emitArtifacts(content);
  }

  void readCalls(Node calls) {
    NodeParser list;
    if (calls.isString() && !trimmed(calls.text()).empty()) {
      calls = list.parse(calls.text());
      if (!calls.isArray()) throw MalformedLine();
    }
    int index = 0;
    calls.forEachItem([&](Node item) {
      const Node function = item["function"].isObject() ? item["function"] : item;
      const Node arguments = function["arguments"];
      NodeParser parser;
      const Node parsed = parser.parse(arguments.text());
      const TranscriptEvent here = event(EntryKind::ToolCall);
      Call call{std::string(item["id"].text()), std::string(function["name"].text()),
                (parsed.given() ? parsed : arguments).json(), here.at};
      if (call.tool.empty()) throw MalformedLine();
      if (!call.id.empty()) return emitCall(call);
      call.id = "call_" + std::to_string(here.line) + "_" + std::to_string(index++);
      unnamed_.push_back(std::move(call));
    });
  }

  /// Some providers number calls afresh in each response, so an id that comes again gets a count.
  std::string latestUseOf(const std::string& id) const {
    const auto found = uses_.find(id);
    return found == uses_.end() || found->second == 1 ? id : id + "_" + std::to_string(found->second);
  }

  void emitCall(const Call& call) {
    ++uses_[call.id];
    const std::string id = latestUseOf(call.id);
    TranscriptEvent called = event(EntryKind::ToolCall);
    called.at = call.at;
    called.id = id;
    called.tool = call.tool;
    called.input = call.input;
    called.hookView = HookView::None;
    open_[call.id] = traitsOf(call.tool).category;
    emit(called);
  }

  void readResult(Node line, const std::string& text) {
    std::string id(line["tool_call_id"].text());
    const auto tool = line["tool_name"].text();
    // A call that was stored without an id takes that of the next result for its tool.
    const auto waiting = std::ranges::find_if(
        unnamed_, [tool](const Call& call) { return tool.empty() || call.tool == tool; });
    if (!open_.contains(id) && waiting != unnamed_.end()) {
      if (!id.empty()) waiting->id = id;
      id = waiting->id;
      emitCall(*waiting);
      unnamed_.erase(waiting);
    }
    const auto call = open_.extract(id);
    id = latestUseOf(id);
    TranscriptEvent result = event(EntryKind::ToolResult);
    result.id = id;
    result.text = text;
    result.outcome = outcomeOf(text, call ? call.mapped() : Category::Other);
    emit(result);
  }

  NodeParser inner_;
  std::map<std::string, Category> open_;
  std::deque<Call> unnamed_;
  std::map<std::string, Count> uses_;
  HermesCopies copies_;
};

std::vector<Source> recogniseDatabase(const std::string& path) {
  const ForeignDatabase database(path);
  int tables = 0;
  database.forEachRow("SELECT name FROM sqlite_master WHERE name IN ('sessions', 'messages')", "",
                      [&tables](Node /*row*/) { ++tables; });
  std::vector<Source> sources;
  if (tables != 2) return sources;
  database.forEachRow("SELECT * FROM sessions ORDER BY id", "", [&sources](Node row) {
    sources.push_back({.sessionId = row["id"].isString() ? std::string(row["id"].text()) : row["id"].json(),
                       .cwd = std::string(row["cwd"].text()),
                       .branch = std::string(row["git_branch"].text()),
                       .startedAt = hermesTime(row["started_at"]).value_or(Timestamp{}),
                       .modifiedAt = hermesTime(row["ended_at"]).value_or(Timestamp{})});
  });
  return sources;
}

std::vector<Source> recognise(const std::string& path) {
  if (ForeignDatabase::isOne(path)) return recogniseDatabase(path);
  std::vector<Source> sources;
  probeLines(path, [&](Node line) {
    const auto role = line["role"].text();
    if (role == "session_meta" || (!line["type"].given() && (role == "user" || role == "assistant"))) {
      sources.push_back({.sessionId = stemOf(path),
                         .startedAt = hermesTime(line["timestamp"]).value_or(Timestamp{}),
                         .spare = true});
    }
    return sources.empty() && !line["type"].given();
  });
  return sources;
}

ReadResult read(const Source& source, const ReadRequest& request, const EventSink& sink) {
  HermesDecoder decoder(source, request, sink);
  if (!ForeignDatabase::isOne(source.path)) return decoder.readFile();
  const ForeignDatabase database(source.path);
  ReadResult result;
  if (request.wanted == Wanted::Everything) {
    std::string parentId;
    database.forEachRow("SELECT * FROM sessions WHERE id = ?", source.sessionId,
                        [&parentId](Node row) { parentId = row["parent_session_id"].text(); });
    decoder.leaveOut(findHermesCopies(database, source.sessionId, parentId));
    database.forEachRow("SELECT * FROM messages WHERE session_id = ? ORDER BY id", source.sessionId,
                        [&](Node row) { decoder.feed(row, row["id"].integer().value_or(0), result); });
    decoder.finish();
  }
  try {
    database.forEachRow("SELECT * FROM sessions WHERE id = ?", source.sessionId,
                        [&decoder](Node row) { decoder.readTotals(row); });
  } catch (const MalformedLine&) {
    ++result.badLines;
  }
  return result;
}

bool namesItsDatabase(std::string_view fileName) {
  return fileName == "state.db";
}

std::vector<std::string> roots(const Settings& settings) {
  const std::string home = kHermes.folder(settings.hermesRoot);
  if (home.empty()) return {};
  if (!settings.hermesRoot.empty() && !pathExists(home + "/state.db") && !isFolder(home + "/sessions")) {
    return {home};
  }
  std::vector<std::string> places{home + "/state.db", home + "/sessions"};
  const std::string profiles = home + "/profiles";
  if (!isFolder(profiles) || !isReadable(profiles)) return places;
  for (const std::string& name : listFolder(profiles)) {
    const std::string profile = profiles + "/" + name;
    places.insert(places.end(), {profile + "/state.db", profile + "/sessions"});
  }
  return places;
}

}  // namespace
}  // namespace tacet::hermes

constinit const tacet::Adapter tacet::kHermesAdapter{.runtime = Runtime::Hermes,
                                                     .rules = "hermes.3",
                                                     .roots = hermes::roots,
                                                     .recognise = hermes::recognise,
                                                     .read = hermes::read,
                                                     .namesItsDatabase = hermes::namesItsDatabase};
