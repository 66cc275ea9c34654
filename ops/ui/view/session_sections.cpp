#include "ops/query/scope.h"
#include "ops/query/session_lookup.h"
#include "ops/ui/view/parts.h"
#include "ops/ui/view/sections.h"

namespace tacet {
namespace {

/// A session without an end is taken to run for this long after its last record.
constexpr Count kRunningMs = 5 * 60'000;

Html doubtBadge(const Doubt& doubt) {
  return badge(labelOf(doubt), doubt.cause < MissingCause::Undelivered ? Tone::Bad : Tone::Caution);
}

std::vector<Html> cellsOf(const SessionRow& row, const Medium& medium, const MissingEvidence& missing,
                          LocalNames& names, const People& people) {
  const auto& [file, session, usage, absence] = row;
  Html state = absence ? doubtBadge(*absence) : sessionState(session, missing.about(file));
  if (session.apiErrors) state += Html(" {}", {badge("API error", Tone::Bad)});
  std::vector<Html> cells{sessionName(file, medium),
                          state,
                          session.lastSeenAt.ms == 0 ? faint("n/a")
                          : absence                  ? faint(shown(session.lastSeenAt))
                                                     : shown(session.lastSeenAt),
                          personName(people, session.actorId, tenantOf(file.from)),
                          session.runtime ? nameOf(*session.runtime) : "",
                          placeOf(session, names)};
  if (absence) return cells;
  cells.insert(cells.end(),
               {formatDuration(session.lastSeenAt.ms - session.startedAt.ms), session.toolCalls,
                alarming(session.allErrors()), session.filesChanged, alarming(session.gaps, Tone::Caution),
                usage ? compact(usage->counts.total()) : faint("n/a"),
                usage && usage->cost() ? costText(*usage) : faint("n/a")});
  return cells;
}

}  // namespace

Html sessionName(const SessionFile& file, const Medium& medium, std::optional<Count> seq) {
  const std::string id = abbreviated(file.id.text());
  const bool uuid = id.size() == 36 && id[8] == '-';
  if (!medium.links) return {R"(<code class="id">{}</code>)", {uuid ? id : breakable(id)}};
  const std::string row = seq ? "&seq=" + std::to_string(*seq) + "#seq-" + std::to_string(*seq) : "";
  // A version 7 UUID starts with the time, and its first group is the same for a minute.
  return {R"(<a class="id" href="{}" title="{}">{}</a>)",
          {"session?id=" + urlEncoded(fullNameOf(file)) + medium.filters + row, id,
           uuid ? id.substr(0, id[14] == '7' ? 13 : 8) : breakable(id)}};
}

Html damageMark(const SessionFile& file, const MissingEvidence& missing) {
  const Doubt* doubt = missing.about(file);
  return doubt != nullptr && doubt->cause <= MissingCause::Undelivered ? Html(" {}", {doubtBadge(*doubt)})
                                                                       : Html();
}

Html personName(const People& people, const std::optional<Identifier>& actor,
                const std::optional<Identifier>& tenant) {
  const auto name = actor ? people.name(*actor, tenant) : std::nullopt;
  return name ? Html(R"(<bdi title="{}">{}</bdi>)", {actor->text(), breakable(*name)}) : shown(actor);
}

Html machineName(const Identifier& machine) {
  return {R"(<code class="id" title="{}">{}</code>)", {machine.text(), machine.text().substr(0, 8)}};
}

Html sessionState(const SessionSummary& session, const Doubt* doubt) {
  if (doubt != nullptr) return doubtBadge(*doubt);
  if (session.imported) return badge("imported", Tone::Faint);
  if (session.ended) return badge("ended", Tone::Faint);
  return Timestamp::now().ms - session.lastSeenAt.ms < kRunningMs ? badge("running", Tone::Good)
                                                                  : badge("no end seen", Tone::Caution);
}

Html placeOf(const SessionSummary& session, LocalNames& names) {
  const auto project = names.project(session.repository);
  if (!project)
    return session.repository
               ? Html(R"(<code class="id faint">{}</code>)", {abbreviated(session.repository->text())})
               : Html();
  const auto branch = names.branch(session.repository, session.branch);
  return {"<bdi>{}</bdi> <bdi>{}</bdi>", {*project, branch ? code(*branch) : Html()}};
}

Html digestHint() {
  return nothing(
      currentScope() == nullptr
          ? "Projects, branches and files are stored only as digests, which begin with #. To see their "
            "names, start `tacet ui` inside a clone of that repository."
          : "Projects, branches and files are stored only as digests, which begin with #. To see their "
            "names, run `tacet show SESSION --server URL` inside a clone of that repository.");
}

Html sessionsTable(std::span<const ListedSession> sessions, const MissingEvidence& missing,
                   const People& people) {
  HtmlTable table{"Session", "State", "Started (UTC)", "~For", ">Calls", ">Errors", "~>Files", "~>Gaps"};
  for (const auto& [file, session] : sessions) {
    table.add({sessionName(file, Medium::paper()), sessionState(session, missing.about(file)),
               shown(session.startedAt), personName(people, session.actorId, tenantOf(file.from)),
               session.toolCalls, alarming(session.allErrors()), session.filesChanged,
               alarming(session.gaps, Tone::Caution)});
  }
  return table.html("No session matches.");
}

Html sessionRowsTable(std::span<const SessionRow> rows, const Medium& medium, const MissingEvidence& missing,
                      LocalNames& names, const People& people, const SortLink& sortLink,
                      SessionColumn sorted) {
  constexpr std::size_t kColumns = 13;
  HtmlTable table{"Session", "State",   "Active (UTC)", "~For",   "~Client",  "~Project", "~>Length",
                  "~>Calls", ">Errors", "~>Files",      "~>Gaps", "~>Tokens", "~>Cost"};
  // In the order of `SessionColumn`.
  constexpr auto kTitles =
      nameList("Active (UTC)", "For", "Length", "Calls", "Errors", "Files", "Gaps", "Tokens", "Cost");
  for (std::size_t column = 0; sortLink && column < kTitles.size(); ++column)
    table.replaceHeading(kTitles.at(column),
                         sortLink(static_cast<SessionColumn>(column), kTitles.at(column)));
  table.keep(
      kTitles.at(static_cast<std::size_t>(sorted == SessionColumn::Active ? SessionColumn::Cost : sorted)));
  bool digests = false;
  for (const SessionRow& row : rows) {
    std::vector<Html> cells = cellsOf(row, medium, missing, names, people);
    cells.resize(kColumns);
    table.add(std::move(cells), "session-" + fullNameOf(row.file));
    digests = digests || (row.summary.repository && !names.project(row.summary.repository));
  }
  return table.html("No session matches.") += digests ? digestHint() : Html();
}

}  // namespace tacet
