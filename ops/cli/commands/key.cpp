#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/settle.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/proof/ledger_audit.h"
#include "store/proof/notary.h"

namespace tacet {
namespace {

/// With a checkpoint that holds.
Verdict signedLedger(const Layout& layout) {
  Verdict verdict = auditLedger(layout).verdict;
  if (verdict.checkpoint) return verdict;
  if (verdict.ok()) throw Error("no checkpoint has been signed yet; run `tacet settle`");
  throw Error(std::string(explain(verdict.problems.back().fault)) + "; `tacet verify` says more",
              Error::Failure::Damage);
}

int printCheckpoint(const Invocation& call) {
  const Checkpoint checkpoint = *signedLedger(existingStore(call.settings())).checkpoint;
  const std::string note = checkpoint.note.text();
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("origin", checkpoint.origin)
          .field("size", checkpoint.tree.size)
          .field("root", checkpoint.tree.root)
          .field("note", note);
    });
  } else {
    for (const std::string_view line : split(note, '\n')) printLine(line);
  }
  return 0;
}

int printKey(const Invocation& call, const VerifierKey& key) {
  call.answer([&](JsonWriter& out) { out.field("key", key).field("publicKeyHex", key.key); }, {key.text()});
  return 0;
}

int showKey(const Invocation& call) {
  const Layout layout = call.layout();
  // A key can be pinned before there is anything to sign.
  if (!pathExists(layout.checkpoint()) && (canSign(layout) || !pathExists(layout.ledger())))
    Notary(call.store()).sign();
  return printKey(call, *signedLedger(layout).signer);
}

int rotate(const Invocation& call) {
  existingStore(call.settings());
  Notary notary(call.store());
  notary.rotate();
  return printKey(call, notary.key().verifier());
}

int reset(const Invocation& call) {
  const Reason reason = *call.reason("--reason");
  const Layout layout = existingStore(call.settings());
  Notary notary(call.store());
  if (!notary.refuses() && auditLedger(layout).verdict.checkpoint) {
    throw Error(
        "the signer and its checkpoint are sound; `tacet key rotate` changes the key and keeps verifiers' "
        "trust");
  }
  notary.reset(reason);
  printError("no earlier key vouches for this one: whoever pinned the old key must be told, and given it");
  return printKey(call, notary.key().verifier());
}

}  // namespace

Command checkpointCommand() {
  return {
      "checkpoint", "Print the signed checkpoint, to keep somewhere else", {jsonOption()}, printCheckpoint};
}

Command keyCommand() {
  const Option reason{"--reason", Takes::RequiredValue, "What happened, for the ledger", "TEXT"};
  return {.name = "key",
          .summary = "Show or change the key that signs checkpoints",
          .subcommands = {
              {"show", "Print the public key, for verifiers to pin", {jsonOption()}, showKey},
              {"rotate", "Hand over to a new key; verifiers follow from the old one", {jsonOption()}, rotate},
              {"reset",
               "Go on under a new key after the key, checkpoint or ledger was lost",
               {reason, jsonOption()},
               reset},
          }};
}

}  // namespace tacet
