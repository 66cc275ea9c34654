#include "tests/fuzz/targets.h"

#include <sqlite3.h>
#include <sys/mman.h>

#include <array>
#include <filesystem>
#include <stdexcept>

#include "config/text.h"
#include "hook/mapping.h"
#include "hook/payload.h"
#include "hook/trace.h"
#include "ops/clients/table.h"
#include "ops/graphql/endpoint.h"
#include "ops/server/ingest_body.h"
#include "ops/sql/sqlite.h"
#include "ops/veritio/intake.h"
#include "spool/entry.h"
#include "spool/send/protocol.h"
#include "store/error.h"
#include "store/hex.h"
#include "store/proof/bundle_check.h"
#include "store/proof/vevb.h"
#include "store/session.h"

namespace tacet::test {
namespace {

constexpr Timestamp kNow{1'800'000'000'000};

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

/// A file in memory, which can also be opened by its path.
File fileOf(std::string_view bytes) {
  const int fd = ::memfd_create("input", MFD_CLOEXEC);
  File file(fd, "/proc/self/fd/" + std::to_string(fd));
  file.write(bytes);
  return file;
}

void requireStorable(std::vector<Body> bodies) {
  const Identifier name = Identifier::of("a");
  for (Body& body : bodies) {
    const std::string line = encodeRecord({kNow, std::move(body), name, std::nullopt, 1, name, name});
    const auto record = decodeRecord(line);
    require(record && record->as<Unrecognised>() == nullptr, "what is written can be read");
    require(line.size() < kMaxLineBytes / 2, "a line is bounded");
  }
}

void payload(std::string_view input) {
  const auto readFrom = [input](std::optional<Runtime> sender) {
    const HookEvent event = readPayload({std::string(input), static_cast<Count>(input.size())}, sender).event;
    if (event.kind == EventKind::Ignored) return;
    requireStorable(mapEvent(event, {SessionKey("s"), LinkKey("l"), Identifier::of("a"), kNow, {}, {}}));
  };
  readFrom(std::nullopt);
  // With `--client`, any reader can be given any payload.
  readFrom(enumNamed<Runtime>(kNames<Runtime>.at(input.size() % kNames<Runtime>.size())));
}

void shell(std::string_view input) {
  require(std::ranges::is_sorted(classifyCommand(input).programs), "programs are in the vocabulary's order");
}

void log(std::string_view input) {
  SessionFold fold(Identifier::of("a"));
  TraceState trace;
  for (const std::string_view line : split(input, '\n')) {
    const auto record = decodeRecord(line);
    if (!record) continue;
    require(record->fromLaterVersion() || encodeRecord(*record) == line, "a record has one spelling");
    fold.add(*record);
    if (record->session) traceLines(*record, "name", trace);
  }
  const Session session = fold.take();
  require(session.errors() <= std::ssize(session.toolCalls), "a call fails at most once");
  require(session.usage().output >= 0, "a total does not wrap around");
}

void batch(std::string_view input) {
  Entry::named(QueueState::Pending, std::string(input.substr(0, input.find('\n'))));
  LogRanges ranges;
  addRangesOf(input, ranges);
  withoutLogs(input, [](const Identifier& id) { return id.text() < "8"; });
  const Settings settings;
  for (const TargetSettings* target : settings.targets()) {
    std::string body;
    try {
      body = protocolOf(*target).encode(*target, input, {}).body;
    } catch (const Error&) {
      require(target->takesOnlyAlerts(), "only a webhook refuses a batch");
    }
    for (const std::string_view line : split(body, '\n')) {
      require(line.starts_with("INSERT INTO") || JsonDocument::tryParse(std::string(line)),
              "a request is JSON");
    }
  }
}

void checkpoint(std::string_view input) {
  const auto read = Checkpoint::parse(input);
  if (!read) return;
  const auto again = Checkpoint::parse(read->note.text());
  require(again && again->note.text() == read->note.text(), "a checkpoint survives being written");
}

void bundle(std::string_view input) {
  const File file = fileOf(input);
  if (isBundle(file)) {
    const BundleVerdict verdict = verifyBundle(file, {});
    require(!verdict.ok() || verdict.checkpoint, "no bundle passes without a signed checkpoint");
  } else {
    require(!verifyVevb(std::string(input), std::nullopt).authenticated, "nobody is authenticated unasked");
  }
}

template <const Adapter& Reader>
void transcript(std::string_view input) {
  // Parsing a database is SQLite's work.
  if (input.starts_with("SQLite format")) return;
  const File file = fileOf(input);
  std::vector<Source> found;
  try {
    found = Reader.recognise(file.path());
  } catch (const Error& error) {
    require(error.failure() == Error::Failure::Damage, "a file is refused only as damaged");
  }
  Source source = found.empty() ? Source{} : found.front();
  source.adapter = &Reader;
  source.path = file.path();
  const auto check = [](const TranscriptEvent& event) {
    require(event.counts.input >= 0 && event.counts.output >= 0, "no count is negative");
  };
  const ReadResult first = Reader.read(source, {}, check);
  require(first.next.offset <= std::ssize(input), "reading is taken up inside the file");
  Reader.read(source, {.wanted = Wanted::Usage, .from = first.next}, check);
}

/// Each line is the `data` of a row: of a message if it has a role, and else of a part of the last one.
void openCodeRows(std::string_view input) {
  // SQLite needs a file with a name.
  const std::string path = std::filesystem::temp_directory_path() / ("tacet-fuzz-" + randomHex(8));
  const std::shared_ptr<void> removal(nullptr, [&path](void* /*none*/) { removeFile(path); });
  const Database database(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, 0);
  database.execute(R"(PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
                      CREATE TABLE message (id TEXT, session_id, time_created, data);
                      CREATE TABLE part (id, message_id TEXT, time_created, data))");
  Count row = 0;
  Count message = 0;
  for (const std::string_view line : split(input, '\n')) {
    const bool isMessage = contains(line, R"("role")");
    if (isMessage) message = row;
    database
        .prepare(isMessage ? "INSERT INTO message VALUES (?2, 's', ?1, ?3)"
                           : "INSERT INTO part VALUES (?1, ?2, ?1, ?3)")
        .run({++row, message, std::string(line)});
  }
  const Source source{.adapter = &kOpenCodeAdapter, .path = path, .sessionId = "s", .startedAt = {3000}};
  const ReadResult result = kOpenCodeAdapter.read(source, {}, [](const TranscriptEvent& event) {
    require(event.counts.input >= 0 && event.counts.output >= 0, "no count is negative");
  });
  require(result.badLines <= row, "a row is bad at most once");
}

void ingest(std::string_view input) {
  std::string text(input);
  const auto body = readIngestBody(text, std::array{Identifier::of("local")});
  const auto* accepted = std::get_if<IngestBody>(&body);
  const auto document =
      accepted != nullptr && accepted->foreignEvents > 0 ? JsonDocument::tryParse(text) : std::nullopt;
  if (!document) return;
  VeritioBatch foreign;
  for (const Json event : (*document)["events"].items()) foreign.addEvent(event);
  for (const Json edge : (*document)["edges"].items()) foreign.addEdge(edge);
  for (const auto& [session, events] : foreign.events) {
    for (const VeritioEvent& event : events) {
      requireStorable(mapVeritioEvent(event, {SessionKey("s"), LinkKey("l"), Identifier::of("a"), kNow}));
    }
  }
}

/// The variables follow the first NUL. No store is there, so every field but introspection's fails.
void query(std::string_view input) {
  const std::size_t end = input.find('\0');
  const auto variables =
      JsonDocument::tryParse(end == std::string_view::npos ? "null" : std::string(input.substr(end + 1)));
  if (!variables) return;
  Settings settings;
  settings.dir = "/dev/null/store";
  const auto response =
      runGraphql(settings, ContentAccess::Withheld, {input.substr(0, end), variables->root(), ""});
  require(response.data || !response.errors.empty(), "an answer has data or says why not");
  require(JsonDocument::tryParse(response.json()).has_value(), "an answer is JSON");
}

}  // namespace

std::span<const FuzzTarget> fuzzTargets() {
  static constexpr auto kTargets = std::to_array<FuzzTarget>({
      {"payload", payload},
      {"shell", shell},
      {"log", log},
      {"batch", batch},
      {"checkpoint", checkpoint},
      {"bundle", bundle},
      {"claude", transcript<kClaudeAdapter>},
      {"codex", transcript<kCodexAdapter>},
      {"gemini", transcript<kGeminiAdapter>},
      {"copilot", transcript<kCopilotAdapter>},
      {"opencode", openCodeRows},
      {"hermes", transcript<kHermesAdapter>},
      {"ingest", ingest},
      {"graphql", query},
  });
  return kTargets;
}

}  // namespace tacet::test
