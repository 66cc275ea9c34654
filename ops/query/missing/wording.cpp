// The words and the JSON in which every front says what is missing.

#include "ops/text/wording.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "ops/query/missing/stated.h"
#include "ops/query/missing_evidence.h"

namespace tacet {
namespace {

struct CauseWords {
  std::string_view label;
  bool countsRecords;  ///< The sentence starts with their number, and otherwise with that of the doubts.
  std::string_view one;
  std::string_view many;
  std::string_view remedy;
};

constexpr std::string_view kVerify = "run `tacet verify`";

/// In the order of `MissingCause`.
constexpr std::array<CauseWords, kNames<MissingCause>.size()> kCauseWords{{
    {"no store", false, "", "", "set TACET_DIR, or run `tacet install` to record"},
    {"server restored", false, "restore of the server may have lost evidence",
     "restores of the server may have lost evidence", "redo what was undone, run `tacet serve acknowledge`"},
    {"machine gone", false, "machine's folder is gone", "machines' folders are gone", kVerify},
    {"put back", false, "machine may have delivered more than the server now holds",
     "machines may have delivered more than the server now holds", "run `tacet flush` there"},
    {"ledger damaged", false, "part of a ledger is damaged or gone, so a lost session could go unnoticed",
     "parts of ledgers are damaged or gone, so a lost session could go unnoticed", kVerify},
    {"lost", false, "session was recorded, and its log is lost",
     "sessions were recorded, and their logs are lost", kVerify},
    {"cut", true, "record was cut from its log", "records were cut from their logs", kVerify},
    {"edited", false, "log was changed after it was written", "logs were changed after they were written",
     kVerify},
    {"unread", true, "record left out, damaged or from a later version of tacet",
     "records left out, damaged or from a later version of tacet", kVerify},
    {"to arrive", true, "record has not arrived", "records have not arrived",
     "run `tacet flush` on the machine that `tacet fleet` flags"},
    {"other link key", false, "session is unsearchable", "sessions are unsearchable",
     "set TACET_LINK_KEY_FILE to the link key used then"},
    {"misdated", false, "session was dated by a wrong clock, so a period may leave it out",
     "sessions were dated by a wrong clock, so a period may leave them out", "ask without a period"},
    {"erased", false, "session was erased", "sessions were erased", ""},
    {"dropped", false, "session went on after it was pruned, and the server did not keep the rest",
     "sessions went on after they were pruned, and the server did not keep the rest",
     "ask on the machine that ran it"},
    {"pruned", false, "session was pruned", "sessions were pruned", ""},
    {"never recorded", true, "session ran and was never recorded", "sessions ran and were never recorded",
     "run `tacet import` and `tacet audit` where it ran"},
    {"gap", false, "gap could hide what an agent did", "gaps could hide what an agent did", ""},
    {"not scanned", false, "session has shell calls whose changes have not been scanned",
     "sessions have shell calls whose changes have not been scanned", "ask again if a turn is still running"},
    {"repeated", false, "session has two logs that overlap, so part of it may count twice",
     "sessions have two logs that overlap, so parts of them may count twice", ""},
    {"shallow clone", false,
     "session changed a file of this name under another remote, which may be this shallow clone's",
     "sessions changed a file of this name under another remote, which may be this shallow clone's",
     "run `git fetch --unshallow`"},
    {"before reasons", false,
     "session has calls that were recorded without reasons, so they may have had any",
     "sessions have calls that were recorded without reasons, so they may have had any",
     "see `tacet missing --cause before_reasons`"},
}};

const CauseWords& wordsFor(MissingCause cause) {
  return kCauseWords.at(static_cast<std::size_t>(cause));
}

/// The doubts of one cause that are all open, or all closed.
struct DoubtGroup {
  const Doubt* example = nullptr;
  Count doubts = 0;
  Count records = 0;
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::optional<Timestamp> lastActiveAt;

  void add(const Doubt& doubt) {
    const DoubtScope& scope = doubt.scope;
    if (example == nullptr || (!example->session && doubt.session)) example = &doubt;
    since = doubts == 0 ? scope.since : std::min(since, scope.since);
    const auto extend = [this](std::optional<Timestamp>& end, const std::optional<Timestamp>& other) {
      end = doubts == 0 ? other : end && other ? std::max(end, other) : std::nullopt;
    };
    extend(until, scope.until);
    extend(lastActiveAt, doubt.lastActiveAt);
    ++doubts;
    records += doubt.records;
  }

  std::string instance() const {
    const bool countsSessions = wordsFor(example->cause).one.starts_with("session");
    std::string text;
    if (example->session) {
      text = (countsSessions ? "" : "in session ") + abbreviated(example->session->text());
    } else if (example->from) {
      text = "on machine " + example->from->machine.text();
    }
    if (example->gap) text = std::string(nameOf(*example->gap)) + (text.empty() ? "" : " ") + text;
    if (text.empty()) return text;
    return doubts > 1 || example->cause == MissingCause::OtherLinkKey ? ", such as " + text
                                                                      : " (" + text + ")";
  }

  std::string sentence() const {
    const CauseWords& words = wordsFor(example->cause);
    if (example->cause == MissingCause::NoStore)
      return "there is no store at " + example->subject + "; " + std::string(words.remedy);
    std::string text = counted(words.countsRecords ? records : doubts, words.one, words.many) + instance();
    if (lastActiveAt) text += ", last active " + formatTime(*lastActiveAt) + " UTC";
    if (example->closed) return text + "; closed " + example->closed->text();
    // Whoever asks an export has no store to look into.
    if (StatedDoubts::inForce()) {
      const bool mendable = example->cause == MissingCause::OtherLinkKey;
      return text + "; " + std::string(mendable ? words.remedy : "ask whoever made the export");
    }
    // Plain `tacet missing` lists neither.
    if (example->cause == MissingCause::ShallowClone || example->cause == MissingCause::BeforeReasons)
      return text + "; " + std::string(words.remedy);
    if (words.remedy.empty()) return text + "; see `tacet missing`";
    return text + "; " + std::string(words.remedy) + ", and see `tacet missing`";
  }
};

std::vector<DoubtGroup> groupsOf(std::span<const Doubt> doubts) {
  std::map<std::pair<bool, MissingCause>, DoubtGroup> groups;
  for (const Doubt& doubt : doubts) groups[{doubt.closed.has_value(), doubt.cause}].add(doubt);
  std::vector<DoubtGroup> ordered;
  ordered.reserve(groups.size());
  for (const auto& [key, group] : groups) ordered.push_back(group);
  return ordered;
}

}  // namespace

std::string Closure::text() const {
  return "by " + (actorId ? abbreviated(actorId->text()) : "an operator") +
         (reason ? ": " + reason->text() : "");
}

std::string labelOf(const Doubt& doubt) {
  const CauseWords& words = wordsFor(doubt.cause);
  if (doubt.gap) return std::string(words.label) + ": " + std::string(nameOf(*doubt.gap));
  return (words.countsRecords ? std::to_string(doubt.records) + " " : "") + std::string(words.label);
}

std::vector<std::string> MissingEvidence::reasons() const {
  std::vector<std::string> all;
  for (const DoubtGroup& group : groupsOf(doubts)) all.push_back(group.sentence());
  return all;
}

void MissingEvidence::writeMember(JsonWriter& out) const {
  out.key("missing").objects(groupsOf(doubts), [&out](const DoubtGroup& group) {
    out.field("cause", group.example->cause).field("closed", group.example->closed.has_value());
    out.field("doubts", group.doubts).field("records", group.records);
    out.field("since", group.since).field("until", group.until).field("message", group.sentence());
  });
}

}  // namespace tacet
