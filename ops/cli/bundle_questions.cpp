#include "ops/cli/bundle_questions.h"

#include <algorithm>

#include "hook/policy.h"
#include "ops/cli/given_proof.h"
#include "ops/cli/manifest_report.h"
#include "ops/custody/export/unpacked_bundle.h"
#include "ops/query/filter.h"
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

/// Whether the question names a time, a person or a tenant for which the sessions were not chosen.
bool reachesPast(const Manifest& manifest, const Invocation& call, const Settings& settings) {
  const ManifestScope& scope = *manifest.scope;
  const auto [since, until] = call.period();
  const Timestamp end = std::min(manifest.at, scope.until.value_or(manifest.at));
  if (since && (since < scope.since || since >= end)) return true;
  if (until && (until > end || until <= scope.since)) return true;
  const Filter party = partyFrom(call, settings);
  if (party.tenant && scope.tenantId && party.tenant != scope.tenantId) return true;
  return party.actors && scope.party &&
         std::ranges::none_of(manifest.people, [&party](const ManifestPerson& person) {
           return party.actors->contains(person.actorId);
         });
}

/// Says so if the answer is not good for all that was asked, and returns whether that fails it.
bool reportUncovered(const Manifest* manifest, const Invocation& call, const Settings& settings) {
  if (manifest != nullptr && manifest->scope && !manifest->scope->named) {
    if (!reachesPast(*manifest, call, settings)) return false;
    printError("the question reaches outside the bundle's scope, where the bundle can tell nothing");
    return true;
  }
  if (!call.has("--since") && !call.has("--until")) return false;
  printError("the bundle states no period, so it may lack sessions of the one that you ask about");
  return call.has("--check");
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
  const Manifest* manifest = bundle.manifest();
  const StatedDoubts stated(manifest);
  Settings settings = call.settings();
  settings.dir = bundle.store();
  // A session that it holds is there whole, whatever the scope.
  const bool ofOneSession = command.name == "show" || call.has("--session");
  const bool uncovered = !ofOneSession && reportUncovered(manifest, call, settings);
  if (uncovered && call.has("--check")) throw Error("nothing was checked");
  Arguments::Given given = call.all();
  if (command.name == "findings" && !ofOneSession && !uncovered && manifest != nullptr && manifest->scope) {
    if (const auto& since = manifest->scope->since) given.try_emplace("--since", std::vector{since->text()});
    if (const auto& until = manifest->scope->until) given.try_emplace("--until", std::vector{until->text()});
  }
  const int status = command.run(Invocation(std::move(given), std::move(settings)));
  return std::max(status, uncovered ? 1 : 0);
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
