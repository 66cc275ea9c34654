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

File openSessionLog(const SessionFile& session) {
  auto file = File::openToRead(session.path);
  if (!file) throw Error("session " + session.id.text() + " has no records");
  return std::move(*file);
}

/// A session as it was when this was made. Each list reads the log again, so only a page of it is held.
class VeritioLists {
 public:
  explicit VeritioLists(const SessionFile& session) : file_(openSessionLog(session)), lines_(file_) {}

  Count unreadRecords() const {
    return forEachRecord(lines_, [](const Record& /*record*/, std::string_view /*line*/) {});
  }

  /// In Veritio's envelopes, chained from 1.
  void writeChain(JsonWriter& out, Page& page, VeritioPart part) const {
    const std::string kind = part == VeritioPart::Events ? "event" : "edge";
    VevbChain chain(kind);
    page.writeStream(out.key(kind + "s"), kind + "s", [&](const Page::ItemSink& offer) {
      forEach(part, [&](Json body) { offer(chain.add(body)); });
    });
  }

  void writeGraph(JsonWriter& out, Page& page) const {
    page.writeStream(out.key("edges"), "edges", [&](const Page::ItemSink& offer) {
      forEach(VeritioPart::Edges, [&](Json edge) {
        JsonWriter item;
        item.object([&] {
          item.field("from", edge["from"]["id"].text()).field("id", edge["id"].text());
          item.field("relation", edge["relation"].text()).field("to", edge["to"]["id"].text());
        });
        offer(item.take());
      });
    });
    page.writeStream(out.key("nodes"), "nodes", [&](const Page::ItemSink& offer) {
      std::set<Hash> seen;
      forEach(VeritioPart::Edges, [&](Json edge) {
        for (const Json end : {edge["from"], edge["to"]}) {
          JsonWriter item;
          item.object([&] { item.field("id", end["id"].text()).field("type", end["type"].text()); });
          if (seen.insert(sha256(item.text())).second) offer(item.take());
        }
      });
    });
  }

 private:
  void forEach(VeritioPart part, const std::function<void(Json)>& take) const {
    VevbProjection projection(part, take);
    forEachRecord(lines_, std::bind_front(&VevbProjection::add, &projection));
  }

  File file_;
  LineReader lines_;
};

void getSessionAsVeritio(const McpCall& call, Page& page, JsonWriter& out) {
  const SessionFile session = sessionNamed(call);
  const VeritioLists lists(session);
  out.field("sessionId", session.id).field("unreadRecords", lists.unreadRecords());
  writeMissing(out, page, call, session);
  lists.writeChain(out, page, VeritioPart::Events);
  out.key("graph").object([&] { lists.writeGraph(out, page); });
}

void exportSessionAsVeritio(const McpCall& call, Page& page, JsonWriter& out) {
  const SessionFile session = sessionNamed(call);
  const VeritioLists lists(session);
  const Verdict verdict = verdictOnStore(call);
  out.field("sessionId", session.id).field("unreadRecords", lists.unreadRecords());
  writeMissing(out, page, call, session);
  lists.writeChain(out, page, VeritioPart::Events);
  lists.writeChain(out, page, VeritioPart::Edges);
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
