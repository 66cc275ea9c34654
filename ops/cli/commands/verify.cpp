#include <algorithm>
#include <filesystem>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/given_proof.h"
#include "ops/cli/manifest_report.h"
#include "ops/cli/terminal.h"
#include "ops/cli/verdict_report.h"
#include "ops/custody/cosigning.h"
#include "ops/custody/server_comparison.h"
#include "ops/query/verdicts.h"
#include "ops/team/intake_journal.h"
#include "ops/team/replica_check.h"
#include "ops/team/uncosigned.h"
#include "ops/team/witness_protocol.h"
#include "store/proof/bundle_check.h"
#include "store/proof/vevb.h"

namespace tacet {
namespace {

std::optional<Checkpoint> keptCheckpoint(const Invocation& call, const std::vector<Problem>& ofServer) {
  if (call.has("--online")) {
    const auto witness = witnessKey(call);
    if (!witness || call.has("--checkpoint"))
      throw usageError("--online needs --witness, and takes the place of --checkpoint");
    // A server that has lost records may have no checkpoint to give.
    if (std::ranges::count(ofServer, Fault::ServerLacksRecords, &Problem::fault) > 0) return std::nullopt;
    return latestAtWitness(call.settings(), *witness);
  }
  const auto path = call.value("--checkpoint");
  if (!path) return std::nullopt;
  auto kept = Checkpoint::parse(readGivenFile(*path, kMaxNoteBytes));
  if (!kept || kept->note.signatures.empty())
    throw usageError(*path + " is not a checkpoint as `tacet checkpoint` prints it, whole and in UTF-8");
  return kept;
}

Level requiredLevel(const Invocation& call) {
  const auto level = enumNamed<Level>(lowercased(call.value("--require").value_or("none")));
  if (level) return *level;
  throw usageError("--require must be one of " + joined(std::span(kNames<Level>).subspan(1)));
}

void forbid(const Invocation& call, std::string_view option, std::string_view where) {
  if (call.has(option)) throw usageError(std::string(option) + " applies only to " + std::string(where));
}

/// What one kind of evidence adds to the report.
struct Particulars {
  std::string_view format;
  std::function<void(JsonWriter&)> write;
  std::function<void()> print;  ///< Only when nothing but the level is wrong.
};

int conclude(const Invocation& call, Verdict& verdict, const Particulars& particulars) {
  if (call.has("--witness")) requireWitness(verdict);
  if (verdict.ok() && verdict.level() < requiredLevel(call))
    verdict.problems.push_back({.fault = Fault::BelowLevel});
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      writeVerdict(out, verdict);
      out.field("format", particulars.format);
      if (particulars.write) particulars.write(out);
    });
  } else {
    printOutcome(verdict, particulars.format == "store" ? "(ledger)" : "(file)");
    if (verdict.level() != Level::None) particulars.print();
    printRemarks(verdict);
  }
  return verdict.ok() ? 0 : 1;
}

int checkStore(const Invocation& call, const Layout& layout) {
  forbid(call, "--text", "a disclosure");
  const std::vector<Problem> ofServer =
      call.has("--online") ? problemsOfServer(call.settings()) : std::vector<Problem>();
  const Trust trust{namedKey(call), keptCheckpoint(call, ofServer), witnessKey(call)};
  const Decoding decoding = call.has("--decode-all") ? Decoding::All : Decoding::Unsealed;
  Verdict verdict = verifyWithMachines(layout, trust, decoding);
  verdict.report(ofServer);
  const auto print = [&] {
    if (verdict.unsealedRecords > 0) {
      printLine(counted(verdict.unsealedRecords, "record") +
                    " not sealed yet, which could be cut off or rewritten unnoticed. " +
                    (layout.isServers() ? CosigningAdvice(layout).forRecords(verdict.unsealedRecords)
                                        : "`tacet settle` seals."),
                Tone::Caution);
    }
    if (!trust.witness && layout.isServers()) {
      printLine("Nothing vouches for the machines' signers: give this server's witness key with --witness.",
                Tone::Caution);
    }
    if (trust.kept)
      printLine("The store extends the kept checkpoint of " +
                counted(trust.kept->tree.size, "ledger record") + ".");
  };
  return conclude(call, verdict, {"store", {}, print});
}

void printContents(const BundleVerdict& verdict, bool textGiven) {
  if (const auto& opening = verdict.opening) {
    printLine("The " + std::string(nameOf(opening->field)) + " of record " + std::to_string(opening->seq) +
              " in session " + verdict.seals.front().sessionId.text() + " has the SHA-256 " +
              opening->sha256.text());
    printLine(textGiven ? "That is the text given." : "--text FILE compares a text with it.");
    return;
  }
  Table table({"SESSION", "RECORDS", "SEALED"});
  for (const auto& seal : verdict.seals) table.add({seal.sessionId.text(), seal.length, formatTime(seal.at)});
  if (!verdict.seals.empty()) {
    table.print();
    printLine("Each session is whole up to its seal. A bundle does not show that nothing followed.");
  }
  printManifest(verdict);
  if (!verdict.manifest && !verdict.signer && !verdict.authenticated && verdict.unwitnessedRecords > 0) {
    printLine(
        "Its parts' signers are unauthenticated: anyone can make a key. Give a server's with --witness.",
        Tone::Caution);
  }
}

int checkBundle(const Invocation& call, const File& file) {
  BundleVerdict verdict = verifyBundle(file, {.signer = namedKey(call), .witness = witnessKey(call)});
  if (verdict.ok() && !verdict.opening) forbid(call, "--text", "a disclosure");
  // Anyone can add a part under a key of their own, so one cosignature does not speak for the file.
  if (verdict.ok() && call.has("--witness") && verdict.unwitnessedRecords > 0)
    verdict.problems.push_back({.fault = Fault::NotWitnessed});
  if (const auto path = call.value("--text"); path && verdict.opening) {
    if (std::ranges::count(readingsOf(readGivenFile(*path, kMaxGivenTextBytes)), verdict.opening->sha256,
                           &Reading::sha256) == 0) {
      verdict.problems.push_back({verdict.seals.front().sessionId, verdict.opening->seq, Fault::WrongText});
    }
  }
  const auto write = [&verdict](JsonWriter& out) {
    out.key("logs").objects(verdict.seals, [&out](const Ledgered<SessionSealed>& seal) {
      out.field("sessionId", seal.sessionId).field("length", seal.length).field("sealedAt", seal.at);
    });
    writeManifest(out.key("manifest"), verdict);
    if (const auto& opening = verdict.opening) {
      out.key("opening").object([&] {
        out.field("seq", opening->seq).field("field", opening->field).field("sha256", opening->sha256);
      });
    }
  };
  return conclude(call, verdict, {verdict.opening ? "disclosure" : "bundle", write, [&] {
                                    printContents(verdict, call.has("--text"));
                                  }});
}

int checkVevb(const Invocation& call, const File& file) {
  if (file.size() > kMaxVevbBytes)
    throw Error(file.path() +
                " is not a tacet bundle, and is over the 256 MiB that a vevb-1 bundle may have");
  const auto key = pinnedKey(call);
  VevbVerdict verdict = verifyVevb(file.read(0, file.size()), key ? std::optional(key->key) : std::nullopt);
  if (verdict.ok()) forbid(call, "--text", "a disclosure");
  const auto write = [&verdict](JsonWriter& out) {
    out.field("chainScope", verdict.chainScope).field("signed", verdict.hasSignature);
  };
  const auto print = [&verdict] {
    printLine("A vevb-1 bundle of scope " + verdict.chainScope +
              ". It holds no seals, so what its exporter left out does not show.");
    if (verdict.authenticated)
      return printLine("It is signed by the key given, or one that it was rotated to.");
    printLine(verdict.hasSignature
                  ? "The signer is unauthenticated, and the signature unchecked: give the key with --key."
                  : "It is unsigned, and so unauthenticated.",
              Tone::Caution);
  };
  return conclude(call, verdict, {verdict.chainScope.empty() ? "unknown" : "vevb", write, print});
}

int verify(const Invocation& call) {
  requiredLevel(call);
  const auto path = call.value("FILE");
  if (!path) return checkStore(call, usedStore(call.settings()));
  if (std::filesystem::is_directory(*path)) {
    const Layout copy(*path);
    if (!pathExists(copy.ledger()) && !pathExists(copy.sessions()) && !pathExists(copy.checkpoint())) {
      throw usageError(*path + " is not a store: it has no ledger.jsonl");
    }
    requireIntakeInLogs(copy);
    return checkStore(call, copy);
  }
  forbid(call, "--checkpoint", "a store");
  forbid(call, "--online", "a store");
  const File file = openGivenProof(*path);
  return isBundle(file) ? checkBundle(call, file) : checkVevb(call, file);
}

}  // namespace

Command verifyCommand() {
  return {"verify",
          "Check that the evidence is whole and unaltered",
          {{"FILE", Takes::Value, "A bundle, a disclosure or a copy of a store; by default, the store"},
           {"--key", Takes::Value, "The signer to expect, or a file that holds it", "VKEY"},
           {"--checkpoint", Takes::Value, "A checkpoint kept elsewhere, which the store must extend", "FILE"},
           {"--witness", Takes::Value, "The witness to trust, or a file that holds it", "VKEY"},
           {"--online", Takes::Nothing, "Hold the store and its server against each other"},
           {"--require", Takes::Value, "Fail below this level", "LEVEL"},
           {"--decode-all", Takes::Nothing,
            "Check the shape of a store's sealed records again, not only their hashes"},
           {"--text", Takes::Value, "The text that a disclosure should open", "FILE"},
           jsonOption()},
          verify};
}

}  // namespace tacet
