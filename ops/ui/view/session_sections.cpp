#include "ops/query/session_lookup.h"
#include "ops/ui/view/parts.h"
#include "ops/ui/view/sections.h"

namespace tacet {
namespace {

/// A session without an end is taken to run for this long after its last record.
constexpr Count kRunningMs = 5 * 60'000;

}  // namespace

std::string addressOf(const SessionFile& file) {
  return "session?id=" + urlEncoded(fullNameOf(file));
}

Html sessionName(const SessionFile& file, Medium medium) {
  const std::string id = abbreviated(file.id.text());
  const bool uuid = id.size() == 36 && id[8] == '-';
  if (medium == Medium::Paper) return {R"(<code class="id">{}</code>)", {uuid ? id : breakable(id)}};
  // A version 7 UUID starts with the time, and its first group is the same for a minute.
  return {R"(<a class="id" href="{}" title="{}">{}</a>)",
          {addressOf(file), id, uuid ? id.substr(0, id[14] == '7' ? 13 : 8) : breakable(id)}};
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
  if (doubt != nullptr)
    return badge(labelOf(*doubt), doubt->cause < MissingCause::Undelivered ? Tone::Bad : Tone::Caution);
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

Html sessionsTable(std::span<const ListedSession> sessions, const MissingEvidence& missing, LocalNames* names,
                   const People& people) {
  const Medium medium = names != nullptr ? Medium::Screen : Medium::Paper;
  const auto onScreen = [medium](const Html& cell) { return medium == Medium::Screen ? cell : Html(); };
  HtmlTable table{"Session",  "State",    "Started (UTC)", "~For",    "~Client", "~Project",
                  "~Machine", "~>Length", ">Calls",        ">Errors", "~>Files", "~>Gaps"};
  for (const auto& [file, session] : sessions) {
    table.add({sessionName(file, medium), sessionState(session, missing.about(file)),
               shown(session.startedAt), personName(people, session.actorId, tenantOf(file.from)),
               onScreen(session.runtime ? nameOf(*session.runtime) : "n/a"),
               names != nullptr ? placeOf(session, *names) : Html(),
               onScreen(session.machine ? machineName(*session.machine) : Html()),
               onScreen(formatDuration(session.lastSeenAt.ms - session.startedAt.ms)), session.toolCalls,
               alarming(session.errors), session.filesChanged, alarming(session.gaps, Tone::Caution)});
  }
  return table.html("No session matches.");
}

}  // namespace tacet
