#include "ops/cli/bundle_questions.h"

#include <algorithm>

#include "hook/policy.h"
#include "ops/cli/given_proof.h"
#include "ops/cli/manifest_report.h"
#include "ops/custody/export/unpacked_bundle.h"
#include "ops/query/missing/stated.h"
#include "ops/text/diagnostics.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"

namespace tacet {
namespace {

constexpr auto kAnsweredByABundle = nameList("sessions", "show", "events", "stats", "findings");

void requireVerified(const Invocation& call, const std::string& path, const BundleVerdict& verdict) {
  if (verdict.opening) throw usageError(path + " is a disclosure, which holds only a part of a session");
  const bool unwitnessed = call.has("--witness") && verdict.unwitnessedRecords > 0;
  if (verdict.ok() && !unwitnessed) return;
  const Fault fault = verdict.ok() ? Fault::NotWitnessed : verdict.problems.front().fault;
  throw Error(path + " does not verify, so nothing is answered from it: " + std::string(explain(fault)) +
                  ". `tacet verify` says more.",
              Error::Failure::Damage);
}

void noteWhatItRestsOn(const Command& command, const Invocation& call, const UnpackedBundle& bundle) {
  const BundleVerdict& verdict = bundle.verdict();
  const Manifest* manifest = bundle.manifest();
  const bool scoped = manifest != nullptr && manifest->scope;
  printError("the bundle verifies at the level " + std::string(nameOf(verdict.level())) + ", and holds " +
             (scoped ? describeScope(*manifest) : counted(verdict.sessions, "session")));
  if (!verdict.authenticated && verdict.unwitnessedRecords > 0)
    printError("its signer is unauthenticated: anyone can make a key. Give yours with --key or --witness");
  if (manifest == nullptr) {
    printError(std::string(verdict.manifest ? "your key did not sign its manifest" : "it has no manifest") +
               ", so it does not show whether sessions were taken out of it");
  }
  if (command.name != "findings") return;
  if (!scoped || manifest->scope->named) {
    printError("it states no reviews, so a finding that is listed as open may have had one");
  } else if (manifest->scope->policy != loadPolicy(call.settings()).digest) {
    printError(
        "it was exported under another policy; set TACET_POLICY_FILE to that file to get its findings");
  }
}

int answerFromBundle(const Command& command, const Invocation& call, const std::string& path) {
  for (const char* option : {"--server", "--follow"}) {
    if (call.has(option)) throw usageError(std::string(option) + " cannot be used with --bundle");
  }
  const File file = openGivenProof(path);
  if (!isBundle(file)) throw usageError(path + " is not a bundle in tacet's own format, saved as UTF-8");
  const UnpackedBundle bundle(file, {.signer = namedKey(call), .witness = witnessKey(call)});
  requireVerified(call, path, bundle.verdict());
  noteWhatItRestsOn(command, call, bundle);
  std::optional<StatedDoubts> stated;
  if (bundle.manifest() != nullptr) stated.emplace(*bundle.manifest());
  Settings settings = call.settings();
  settings.dir = bundle.store();
  return command.run(Invocation(call.all(), std::move(settings)));
}

}  // namespace

void allowBundle(Command& command) {
  if (std::ranges::count(kAnsweredByABundle, command.name) == 0) return;
  command.run = [plain = command](const Invocation& call) {
    if (const auto path = call.value("--bundle")) return answerFromBundle(plain, call, *path);
    if (call.has("--key") || call.has("--witness")) throw usageError("--key and --witness go with --bundle");
    return plain.run(call);
  };
  command.options.insert(
      command.options.end(),
      {{"--bundle", Takes::Value, "Verify this export, and answer from it", "FILE"},
       {"--key", Takes::Value, "The bundle's signer, or a file that holds it", "VKEY"},
       {"--witness", Takes::Value, "The bundle's witness, or a file that holds it", "VKEY"}});
}

}  // namespace tacet
