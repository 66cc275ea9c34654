#include "ops/team/server_head.h"

#include "config/text.h"
#include "store/error.h"

namespace tacet {
namespace {

/// The same key cosigns what machines offer. That starts with a store's origin, which this can never be.
constexpr std::string_view kHeadLabel = "tacet.v1.server-head";

bool ledgerHolds(const Layout& server, const ServerHead& head) {
  const auto file = File::openToRead(server.ledger());
  if (!file) return false;
  const LineReader lines(*file);
  bool held = false;
  lines.forwards(
      [&](std::string_view line) {
        held = leafHash(line) == head.leaf;
        const auto record = held ? std::nullopt : decodeRecord(line);
        return !held && (!record || record->seq < head.length);
      },
      offsetOfRecord(lines, head.length));
  return held;
}

}  // namespace

std::optional<ServerHead> ServerHead::signedBy(std::string_view text, const VerifierKey& witness) {
  const auto note = Note::parse(text);
  const auto lines = note ? split(note->body, '\n') : std::vector<std::string_view>();
  if (lines.size() < 5 || lines[0] != kHeadLabel) return std::nullopt;
  const auto ledger = Identifier::parse(lines[1]);
  const auto length = parseInteger(lines[2]);
  const auto leaf = Hash::parse(lines[3]);
  const auto generation = parseInteger(lines[4]);
  const auto at = note->cosignedAt(witness);
  if (!ledger || !length || !leaf || !generation || !at) return std::nullopt;
  return ServerHead{*ledger, *length, *leaf, *generation, *at};
}

std::string signServerHead(ServerLedger& server, const SigningKey& witness) {
  const std::string path = server.store().layout().ledger();
  const auto file = File::openToRead(path);
  Note note;
  const auto describe = [&note](std::string_view line) {
    const auto last = decodeRecord(line);
    if (last) {
      note.body = std::string(kHeadLabel) + "\n" + last->log.text() + "\n" + std::to_string(last->seq) +
                  "\n" + leafHash(line).text() + "\n";
    }
    return !last;
  };
  if (file) LineReader(*file).backwards(describe);
  if (note.body.empty()) throw Error(path + " is gone; restore it from a backup", Error::Failure::Damage);
  // Another writer may not have synced yet, and a power cut must not look like a restore.
  file->sync();
  note.body +=
      std::to_string(server.ask([](const ServerState& state) { return state.facts().generation; })) + "\n";
  note.add(note.signatureBy(witness));
  return note.text();
}

void examineServerHead(ServerLedger& server, std::string_view shown, const VerifierKey& witness) {
  const auto head = ServerHead::signedBy(shown, witness);
  if (!head || ledgerHolds(server.store().layout(), *head)) return;
  const auto saysAsMuch = [&head](const RestoreNoticed& noticed) {
    return noticed.generation >= head->generation && noticed.length >= head->length;
  };
  const bool news = server.amend([&](const ServerState& state) -> std::vector<Body> {
    if (head->generation < state.facts().generation ||
        std::ranges::any_of(state.facts().restores, saysAsMuch))
      return {};
    return {RestoreNoticed{head->generation, head->leaf, head->length, head->signedAt}};
  });
  if (news) server.signIfFree(ServerLedger::Signing::Now);
}

}  // namespace tacet
