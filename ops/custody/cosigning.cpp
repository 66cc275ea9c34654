#include "ops/custody/cosigning.h"

#include <algorithm>

#include "config/endpoint.h"
#include "config/text.h"
#include "ops/custody/ledger_growth.h"
#include "ops/query/delivery_status.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/witness_protocol.h"
#include "ops/text/errors.h"
#include "store/error.h"
#include "store/line_reader.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

std::string ingestPrefixOf(const Settings& settings) {
  constexpr std::string_view kIngestPath = "/api/ingest";
  const std::string& url = settings.ingest.url;
  return url.ends_with(kIngestPath) ? url.substr(0, url.size() - kIngestPath.size())
                                    : std::string(siteOf(url));
}

/// The ingest key goes to the ingest server only.
HttpRequest requestTo(const Settings& settings, std::string_view route, std::string body) {
  std::string prefix = settings.witnessUrl.empty() ? ingestPrefixOf(settings) : settings.witnessUrl;
  if (prefix.ends_with('/')) prefix.pop_back();
  HttpRequest request{
      prefix + std::string(route), {"Content-Type: text/plain; charset=utf-8"}, std::move(body)};
  if (witnessIsIngestServer(settings))
    request.headers.push_back("Authorization: Bearer " + settings.ingest.key);
  return request;
}

/// With no witness set up, nothing tells the server's own key from another, so every new one is kept.
CosignOutcome keep(const Layout& layout, Note note, std::string_view lines,
                   const std::optional<VerifierKey>& witness) {
  const std::size_t before = note.signatures.size();
  for (const std::string_view line : split(lines, '\n')) {
    const auto signature = NoteSignature::parse(line);
    if (!signature) continue;
    const bool wanted = witness
                            ? Note{note.body, {*signature}}.cosignedAt(*witness).has_value()
                            : std::ranges::count(note.signatures, signature->name, &NoteSignature::name) == 0;
    if (wanted) note.add(*signature);
  }
  if (!witness && note.signatures.size() == before) return {Cosigning::NoWitness};
  if (witness && !note.cosignedAt(*witness))
    return {Cosigning::Refused, "the cosignature is not by TACET_WITNESS_VKEY"};
  replaceFile(layout.witnessed(), note.text(), Durability::Synced);
  return {Cosigning::Done};
}

CosignOutcome ask(const Settings& settings, const Queue& queue, TargetConnection& connection,
                  std::chrono::milliseconds limit, Asking asking) {
  const Layout layout(settings.dir);
  std::optional<VerifierKey> witness;
  if (std::vector<std::string> wrong; !attempted(wrong, [&] { witness = configuredWitness(settings); }))
    return {Cosigning::Refused, wrong.front()};
  const auto checkpoint = Checkpoint::parse(readCheckpoint(layout).value_or(""));
  const auto last = readWitnessed(layout);
  if (!checkpoint) return {Cosigning::Waiting, "nothing is sealed", false};
  if (last && last->note.body == checkpoint->note.body && (!witness || last->note.cosignedAt(*witness)) &&
      asking == Asking::UnlessCosigned)
    return {Cosigning::Done, "", false};
  if (queue.circuit()) return {Cosigning::Waiting, "delivery is paused", false};

  const Count size = checkpoint->tree.size;
  std::optional<LedgerGrowth> growth;
  const auto post = [&](Count old) {
    const CosignRequest request{old, growth.emplace(layout, old, checkpoint->tree).proof(), *checkpoint};
    return connection.post(requestTo(settings, "/add-checkpoint", request.text()), limit);
  };
  HttpResponse response = post(last && last->tree.size <= size ? last->tree.size : 0);
  if (const auto held = response.status == 409 ? parseInteger(trimmed(response.body)) : std::nullopt;
      held >= 0) {
    if (*held > size) return {Cosigning::Refused, std::string(kRolledBackCause)};
    response = post(*held);
  }
  const Answer answer = connection.judge(response);
  if (answer.disposition == Disposition::Delivered) {
    growth->remember();
    return keep(layout, checkpoint->note, response.body, witness);
  }
  if (answer.disposition == Disposition::Pause) queue.conclude({}, answer);
  if (answer.disposition != Disposition::Reject) return {Cosigning::Waiting, answer.cause()};
  const bool noRoute = response.status == 404 || response.status == 405 || response.status == 400;
  return !witness && settings.witnessUrl.empty() && noRoute
             ? CosignOutcome{Cosigning::NoWitness}
             : CosignOutcome{Cosigning::Refused, answer.cause()};
}

HttpResponse askForLatest(const Settings& settings, TargetConnection& connection) {
  const auto own = Checkpoint::parse(readCheckpoint(Layout(settings.dir)).value_or(""));
  return connection.post(requestTo(settings, "/latest-checkpoint", own ? own->origin : ""));
}

}  // namespace

HttpRequest requestToIngestServer(const Settings& settings, std::string_view route, std::string body) {
  return {ingestPrefixOf(settings) + std::string(route),
          {"Content-Type: application/json", "Authorization: Bearer " + settings.ingest.key},
          std::move(body)};
}

bool witnessIsIngestServer(const Settings& settings) {
  return settings.witnessUrl.empty() || siteOf(settings.witnessUrl) == siteOf(settings.ingest.url);
}

CosignOutcome fetchCosignature(const Settings& settings, const Queue& queue, TargetConnection& connection,
                               std::chrono::milliseconds limit, Asking asking) {
  const std::string path = witnessRefusalPath(Layout(settings.dir));
  CosignOutcome outcome = ask(settings, queue, connection, limit, asking);
  if (outcome.state == Cosigning::Done) removeFile(path);
  if (outcome.state == Cosigning::Refused) replaceFile(path, outcome.cause, Durability::Unsynced);
  return outcome;
}

bool serverHoldsAnotherHistory(const Settings& settings, TargetConnection& connection) {
  if (!isKeyOfTacet(settings.ingest.key) || !witnessIsIngestServer(settings)) return false;
  const HttpResponse response = askForLatest(settings, connection);
  const auto latest = response.status == 200 ? Checkpoint::parse(response.body) : std::nullopt;
  if (!latest) return false;
  MerkleFrontier own;
  if (const auto ledger = File::openToRead(Layout(settings.dir).ledger())) {
    LineReader(*ledger).forwards([&](std::string_view line) {
      own.add(leafHash(line));
      return own.size() < latest->tree.size;
    });
  }
  return own.root() != latest->tree.root;
}

Checkpoint latestAtWitness(const Settings& settings, const VerifierKey& witness) {
  if (!settings.ingest.active) throw usageError("--online needs TACET_INGEST_URL and this machine's key");
  TargetConnection connection(Layout(settings.dir), settings.ingest);
  const HttpResponse response = askForLatest(settings, connection);
  auto latest = response.status == 200 ? Checkpoint::parse(response.body) : std::nullopt;
  if (!latest) {
    throw Error("the witness gave no checkpoint (" + connection.judge(response).cause() + ")" +
                (settings.witnessUrl.empty() ? "" : "; --online needs one that is tacet's own server"));
  }
  if (!latest->note.cosignedAt(witness))
    throw Error("the server's checkpoint is not cosigned by that witness");
  return std::move(*latest);
}

}  // namespace tacet
