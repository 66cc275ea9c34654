#include "ops/custody/erase/plan.h"
#include "ops/query/scope.h"
#include "ops/query/verdicts.h"
#include "ops/ui/store_checker.h"
#include "ops/ui/view/parts.h"
#include "ops/ui/view/sections.h"
#include "store/error.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

constexpr std::size_t kMostProblems = 200;

std::string_view meaningOf(Level level) {
  return nameList("Part of the evidence is damaged, missing or altered.",
                  "Every link in every log holds, and every session in the ledger is there. Records that are "
                  "not sealed yet could be cut off or rewritten unnoticed.",
                  "Every log's length and head are under a signed checkpoint. Only the holder of the signing "
                  "key could have rewritten them.",
                  "A witness has cosigned the checkpoint. From that moment on, not even the holder of the "
                  "signing key could have rewritten the logs.")
      .at(static_cast<std::size_t>(level));
}

Html outcomeOf(const Verdict& verdict) {
  if (verdict.ok()) return {"Verified: {}", {nameOf(verdict.level())}};
  return {"{}: {}{}",
          {onlyAwaitsDelivery(verdict) ? "Incomplete" : "Failed", verdict.cutShort() ? "at least " : "",
           amount(std::ssize(verdict.problems), "problem")}};
}

Html remarksOn(const Verdict& verdict, const Layout& layout) {
  Html remarks;
  if (layout.isServers() && !verdict.witnessedAt) {
    remarks +=
        callout(prose("Nothing vouches for the machines' signers. To check this server's cosignatures, set "
                      "`witness_vkey` to what `tacet serve vkey` prints."),
                Tone::Caution);
  }
  const auto remark = [&remarks](Count count, std::string_view noun, std::string_view rest) {
    if (count > 0) remarks += callout(amount(count, noun) += prose(rest), Tone::Caution);
  };
  remark(verdict.unsealedRecords, "record",
         " not sealed yet. `tacet settle` seals them, on the machine that recorded them, unless that is "
         "retired.");
  remark(std::ssize(verdict.resets), "signer reset",
         " in the ledger: no earlier key vouches for the one adopted.");
  remark(std::ssize(verdict.refusals), "refused seal", " in the ledger.");
  remark(verdict.unfinishedErasures, "erasure", " not finished. `tacet settle` sees to that.");
  remark(verdict.tornLogs, "log", " ending in half a line, from a write in progress or a crash.");
  remark(verdict.unrecognisedRecords, "record",
         " from a later version of tacet: only the hashes that hold them were checked.");
  return remarks;
}

Html banner(Tone tone, const Html& outcome, const Html& meaning, const Html& aside) {
  return {R"(<div class="verdict {}"><strong>{}</strong><span>{}</span><aside>{}</aside></div>)",
          {nameOf(tone), outcome, meaning, aside}};
}

Tone toneOfVerdict(const Verdict& verdict) {
  return verdict.ok() ? Tone::Good : onlyAwaitsDelivery(verdict) ? Tone::Caution : Tone::Bad;
}

std::string_view meaningOf(const Verdict& verdict) {
  return onlyAwaitsDelivery(verdict) ? "What is here is sound, but machines have yet to deliver some records."
                                     : meaningOf(verdict.level());
}

/// In minutes, since an open page is drawn again each minute.
std::string ageOfCheck(Timestamp at) {
  const Count minutes = (Timestamp::now().ms - at.ms) / 60'000;
  if (minutes < 1) return "under a minute ago";
  return (minutes < 120 ? counted(minutes, "minute") : counted(minutes / 60, "hour")) + " ago";
}

}  // namespace

Html verdictBadge(const Verdict& verdict) {
  return badge(outcomeOf(verdict), toneOfVerdict(verdict));
}

Html verdictBanner(const Verdict& verdict, const Html& aside) {
  return banner(toneOfVerdict(verdict), outcomeOf(verdict), meaningOf(verdict), aside);
}

Html verdictBanner(const KnownCheck& known, const Html& aside) {
  using enum KnownCheck::Since;
  constexpr std::string_view kWait = "The logs are being checked, and this page will show the verdict.";
  if (!known.check) {
    return known.since == Damage
               ? banner(Tone::Bad, "Not verified yet", {"Evidence is damaged or missing. {}", {kWait}}, aside)
               : banner(Tone::Caution, "Not verified yet", kWait, aside);
  }
  const Verdict& verdict = known.check->verdict;
  if (!known.at) return verdictBanner(verdict, aside);
  const std::string age = ageOfCheck(*known.at);
  if (known.since == Damage && toneOfVerdict(verdict) != Tone::Bad) {
    return banner(Tone::Bad, "Not verified",
                  {"Evidence has been found damaged or missing since the last check, {}. {}", {age, kWait}},
                  aside);
  }
  return banner(toneOfVerdict(verdict), {"{}, {}", {outcomeOf(verdict), age}},
                {"{} That is as of {} UTC.{}",
                 {meaningOf(verdict), shown(*known.at),
                  known.since == Nothing   ? ""
                  : known.since == Records ? " Records have come since, and are not checked yet."
                                           : " The store has changed since, and is not checked yet."}},
                aside);
}

Html verdictDetails(const Verdict& verdict, const Layout& layout) {
  const auto key = [](const std::string& text) { return Html(R"(<code class="key">{}</code>)", {text}); };
  const auto& checkpoint = verdict.checkpoint;
  const bool whole = currentScope() == nullptr;
  Html html = problemsTable(verdict);
  html += facts(
      {{"Checked",
        dotted({amount(verdict.sessions, "session"), amount(verdict.records, "record"),
                amount(verdict.ledgerRecords, "ledger record")}),
        whole ? "(the whole store)" : "(all that this reader may see)"},
       {"Checkpoint", !checkpoint ? faint("none that holds")
                      // The root changes whenever anyone's machine is cosigned.
                      : !whole ? Html("of the server's ledger")
                               : Html("{} under the root {}", {amount(checkpoint->tree.size, "ledger record"),
                                                               key(toBase64(checkpoint->tree.root.view()))})},
       {"Signer", verdict.signer ? key(verdict.signer->text()) : Html(),
        verdict.witnessedAt ? "" : "Anyone can make a key: compare it with one that you got beforehand."},
       {"Witness",
        verdict.witnessedAt ? Html("cosigned at {} UTC", {shown(*verdict.witnessedAt)})
                            : faint("no cosignature was checked"),
        verdict.witnessedAt && verdict.unwitnessedRecords > 0
            ? Html("but for {}", {amount(verdict.unwitnessedRecords, "record")})
            : Html()}});
  return html += remarksOn(verdict, layout);
}

Html problemsTable(const Verdict& verdict) {
  HtmlTable table{"Log", "Machine", ">Record", "Problem", "Meaning"};
  table.wrapRows();
  for (const Problem& problem :
       std::span(verdict.problems).first(std::min(kMostProblems, verdict.problems.size()))) {
    table.add({problem.session ? sessionName({*problem.session}, Medium::paper()) : "the ledger",
               problem.machine ? machineName(*problem.machine) : Html(),
               problem.seq ? Html(*problem.seq) : Html(),
               badge(nameOf(problem.fault), problem.fault == Fault::NotArrived ? Tone::Caution : Tone::Bad),
               prose(explain(problem.fault))});
  }
  if (verdict.problems.size() <= kMostProblems) return table.html();
  return table.html() +=
         nothing("These are the first " + std::to_string(kMostProblems) + ". `tacet verify` lists more.");
}

Html holdsWarning(const Layout& layout) {
  if (std::vector<std::string> problems; !attempted(problems, [&layout] { ledgerForErasure(layout); }))
    return callout({R"(<span class="sentence">{}</span>)", {prose(problems.front())}}, Tone::Bad);
  return missingWarning(missingFromActs(layout));
}

Html howToCheck(const Layout& layout) {
  const auto commands = [](const Html& lines) { return Html("<pre>{}</pre>", {lines}); };
  const bool server = layout.isServers();
  const std::string keys =
      server ? "the witness's key (`tacet serve vkey`)"
             : "the signer's key (`tacet key show`) and an earlier checkpoint (`tacet checkpoint`)";
  const std::string trusted = server ? "--witness witness.vkey --require witnessed" : "--key signer.vkey";
  return stacked(
      {paragraph(prose(
           "This page is a summary, and is not signed. To check the evidence itself, offline, get " + keys +
           " by a route that you trust, and a copy of the store without its `keys` folder. Exit status 0 "
           "means that it passed.")),
       commands("tacet verify store-copy/ " + trusted +
                (server ? "" : " --checkpoint kept.txt --require sealed")),
       server ? paragraph(prose(
                    "Hold `tacet fleet` against your own list of machines, to see that none is missing."))
              : Html(),
       paragraph(prose("A bundle from `tacet export` proves its own sessions, with tacet or with the short "
                       "verifier that comes with it. `verify.html` does the same in a browser, and draws a "
                       "report from the verified records.")),
       commands("tacet verify evidence.tacet " + trusted),
       commands(std::string("node verify-bundle.js evidence.tacet ") +
                (server ? "witness.vkey" : "signer.vkey"))});
}

Html actsTable(const std::vector<LedgerAct>& acts, std::size_t most, std::string_view ifEmpty,
               const People& people) {
  HtmlTable table{"Time (UTC)", "What", "~By", "~Machine", "Reason"};
  table.wrapRows();
  for (const LedgerAct& act : acts | std::views::reverse | std::views::take(most)) {
    table.add({shown(act.at), act.what, act.actor ? personName(people, act.actor, act.tenant) : Html(),
               act.machine ? machineName(*act.machine) : Html(), act.reason ? shown(*act.reason) : Html()});
  }
  if (acts.size() <= most) return table.html(ifEmpty);
  return table.html() += nothing("These are the last " + std::to_string(most) + " of " +
                                 std::to_string(acts.size()) + ". The ledger holds them all.");
}

}  // namespace tacet
