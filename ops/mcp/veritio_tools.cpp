#include <set>

#include "config/text.h"
#include "ops/mcp/tools.h"
#include "ops/text/moment.h"
#include "ops/veritio/projection.h"
#include "store/log.h"
#include "store/proof/vevb.h"

namespace tacet {
namespace {

std::optional<Identifier> agentOf(const SessionFile& session) {
  const auto file = File::openToRead(session.path);
  const auto first = file ? firstRecord(LineReader(*file)) : std::nullopt;
  const auto* header = first ? first->as<LogOpened>() : nullptr;
  return header == nullptr ? std::nullopt : header->agentActorId;
}

void writeListed(JsonWriter& out, const ListedSession& listed) {
  const SessionSummary& session = listed.summary;
  out.field("sessionId", session.id)
      .field("startedAt", session.startedAt)
      .field("endedAt", session.lastSeenAt);
  out.field("actorId", agentOf(listed.file)).field("humanId", session.actorId);
  out.key("agent").object([&] { out.field("name", session.runtime); });
  out.key("model").object(
      [&] { out.fieldIfSet("provider", providerOf(session.runtime)).field("name", session.model); });
  out.field("branch", session.branch).field("eventCount", session.records);
  // Veritio's other outcomes come from reviews and deployments, which no hook reports.
  out.field("changeCount", session.filesChanged).field("outcome", "in_progress");
}

void listSessionsAsVeritio(const McpCall& call, Page& page, JsonWriter& out) {
  Index index(call.layout());
  std::vector<ListedSession> sessions = index.sessions();
  Filter period;
  if (const auto day = call.value("--day")) {
    const std::string prefix = std::string(trimmed(*day)) + "T";
    period.since = parseDateTime(prefix + "00:00");
    if (!period.since) throw usageError("--day must be YYYY-MM-DD");
    period.until = {period.since->ms + kDayMs};
    std::erase_if(sessions, [&prefix](const ListedSession& listed) {
      return !listed.summary.startedAt.text().starts_with(prefix);
    });
  }
  if (const MissingEvidence missing = missingFrom(index, period, {});
      missing.any() && wasEverUsed(index.layout()))
    page.besideTheList = [missing](JsonWriter& note) { missing.writeMember(note); };
  writeSessionPage(out, page, sessions, writeListed);
}

/// A session's events and edges in Veritio's envelopes, each chained from 1.
class Chains {
 public:
  explicit Chains(const SessionFile& session) {
    const auto file = File::openToRead(session.path);
    if (!file) throw Error("session " + session.id.text() + " has no records");
    VevbWriter writer;
    VevbProjection projection(writer);
    unreadRecords_ = forEachRecord(LineReader(*file), std::bind_front(&VevbProjection::add, &projection));
    // Only the chains are passed on, so any key will do.
    bundle_.emplace(writer.finish(SigningKey::generate("unused"), {}, Timestamp::now()));
  }

  std::vector<std::string_view> lines(std::string_view chain) const {
    return split((*bundle_)["files"][chain].text(), '\n');
  }
  void write(JsonWriter& out, Page& page, const std::string& name, std::string_view chain) const {
    const auto records = lines(chain);
    page.writeList(
        out.key(name), name, records.size(),
        [&records](std::size_t index, std::size_t /*length*/) { return std::string(records[index]); });
  }
  Count unreadRecords() const { return unreadRecords_; }

 private:
  std::optional<JsonDocument> bundle_;
  Count unreadRecords_ = 0;
};

JsonDocument graphOf(const Chains& chains) {
  std::set<std::pair<std::string, std::string>> seen;
  JsonWriter nodes;
  JsonWriter edges;
  const auto idOfNode = [&](Json end) {
    if (seen.emplace(end["type"].text(), end["id"].text()).second)
      nodes.object([&] { nodes.field("type", end["type"].text()).field("id", end["id"].text()); });
    return end["id"].text();
  };
  for (const std::string_view line : chains.lines(kVevbEdges)) {
    const JsonDocument record{std::string(line)};
    const Json edge = record["edge"];
    edges.object([&] {
      edges.field("id", edge["id"].text()).field("from", idOfNode(edge["from"]));
      edges.field("relation", edge["relation"].text()).field("to", idOfNode(edge["to"]));
    });
  }
  return JsonDocument(R"({"nodes":[)" + nodes.text() + R"(],"edges":[)" + edges.text() + "]}");
}

void getSessionAsVeritio(const McpCall& call, Page& page, JsonWriter& out) {
  const SessionFile session = sessionNamed(call);
  const Chains chains(session);
  out.field("sessionId", session.id).field("unreadRecords", chains.unreadRecords());
  writeMissing(out, page, call, session);
  chains.write(out, page, "events", kVevbEvents);
  out.key("graph").object([&] { page.writeMembers(out, graphOf(chains).root()); });
}

void exportSessionAsVeritio(const McpCall& call, Page& page, JsonWriter& out) {
  const SessionFile session = sessionNamed(call);
  const Chains chains(session);
  const Verdict verdict = verdictOnStore(call);
  out.field("sessionId", session.id).field("unreadRecords", chains.unreadRecords());
  writeMissing(out, page, call, session);
  chains.write(out, page, "events", kVevbEvents);
  chains.write(out, page, "edges", kVevbEdges);
  // All three derive from the same logs, so they stand or fall together.
  out.key("verification").object([&] {
    out.field("ok", verdict.ok()).field("level", verdict.level());
    for (const char* chain : {"audit", "edges", "commits"})
      out.key(chain).object([&] { out.field("ok", verdict.ok()); });
  });
}

}  // namespace

std::vector<McpTool> veritioTools() {
  using Dialect = McpTool::Dialect;
  return {{.name = "veritio.list_sessions",
           .title = "List sessions as Veritio does",
           .description = "For programs written for Veritio. Otherwise use list_sessions.",
           .options = {{"--day", Option::Takes::Value, "Those that started on this UTC day, as YYYY-MM-DD"}},
           .answer = listSessionsAsVeritio,
           .dialect = Dialect::VeritioList},
          {.name = "veritio.get_session",
           .title = "Show a session as Veritio does",
           .description = "Events and a graph, for programs written for Veritio. Otherwise use get_session.",
           .options = {sessionIdOption()},
           .answer = getSessionAsVeritio,
           .dialect = Dialect::Veritio},
          {.name = "veritio.export_session",
           .title = "Export a session as Veritio does",
           .description =
               "Unsigned events and edges, for programs written for Veritio. For proof use export_session.",
           .options = {sessionIdOption()},
           .answer = exportSessionAsVeritio,
           .dialect = Dialect::Veritio}};
}

}  // namespace tacet
