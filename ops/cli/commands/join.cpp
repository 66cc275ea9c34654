#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "ops/cli/commands.h"
#include "ops/cli/commands/setup_steps.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/clients/table.h"
#include "ops/custody/audit.h"
#include "ops/custody/flush.h"
#include "ops/custody/membership.h"
#include "ops/custody/recorded_act.h"
#include "ops/doctor/checks.h"
#include "ops/query/selection.h"
#include "ops/text/diagnostics.h"
#include "store/ownership.h"

namespace tacet {
namespace {

using Clients = std::vector<const Registration*>;

Clients clientsToRegister() {
  Clients found;
  std::ranges::copy_if(kRegistrations, std::back_inserter(found),
                       [](const auto* client) { return client->foundAt().has_value(); });
  return found.empty() ? Clients{kRegistrations.front()} : found;
}

std::vector<std::string> whatJoiningSends(const Invitation& invitation, const Layout& layout,
                                          const std::string& person, OwnLinkKey own) {
  std::vector<std::string> lines{
      "Joining " + invitation.tenant.text() + " as " + person + ". This machine will send to " +
          invitation.url + ":",
      ("  each session's times, client and model, its tools' names, outcomes and risks, token counts and "
       "commit ids"),
      "  digests of paths, branches and file contents, against which the team can test a guess",
      "  a heartbeat, which says whether the hook is registered and whether a session went unrecorded",
      "It sends no prompt, command, output, file content or path."};
  if (const Count earlier = std::ssize(layout.listSessions()); earlier > 0) {
    lines.push_back("It also sends what is already recorded here: " + counted(earlier, "session") + ".");
    if (own == OwnLinkKey::Withheld)
      lines.emplace_back(
          "The team can search the files of sessions from before joining only with --share-earlier.");
  }
  if (own == OwnLinkKey::Shared)
    lines.emplace_back(
        "It sends this machine's own link key, so the team can test guesses against all its earlier work.");
  for (const auto& [key, value] : invitation.settings) {
    lines.push_back(std::string("The team sets ")
                        .append(key)
                        .append(" = ")
                        .append(value)
                        .append(": ")
                        .append(checkedTeamSetting(key, value).meaning)
                        .append("."));
  }
  return lines;
}

bool agreesToJoin(const Invocation& call) {
  if (call.has("--yes") || ::isatty(STDIN_FILENO) == 0) return true;
  std::cerr << "Join? [y/N] ";
  std::string answer;
  std::getline(std::cin, answer);
  return lowercased(trimmed(answer)) == "y" || lowercased(trimmed(answer)) == "yes";
}

/// Returns the files that have the hook.
std::vector<std::string> registerHooks(const Membership& membership, const Clients& clients,
                                       std::vector<std::string>& problems) {
  std::vector<std::string> files;
  for (const Registration* client : clients) {
    attempted(problems, [&] {
      const std::string file = client->userFile();
      if (std::ranges::none_of(client->edits(file, HookChange::Uninstall), &FileEdit::changed))
        membership.noteHook(client->runtime, file);
      changeHookIn(file, *client, HookChange::Install);
      files.push_back(file);
    });
  }
  return files;
}

FlushReport sendFirstHeartbeat(const Settings& settings) {
  const Store store(trustworthy(settings));
  if (!settings.ingest.active) throw Error("delivery is off: " + settings.problemOf(settings.ingest));
  const Queue queue(store.layout(), settings.ingest);
  if (const auto circuit = queue.circuit(); circuit && circuit->code == "key_revoked") {
    actAndRecord(store,
                 SpoolOperated{.act = SpoolAct::Resume,
                               .actorId = store.operatorId(),
                               .reason = Reason::parse("joined with a new key"),
                               .target = Identifier::of(kIngestTarget)},
                 [&queue] { queue.resume(); });
  }
  // What went unrecorded before now is none of the team's business.
  auditSessions(store, Timestamp::now());
  return flushStore(store, std::chrono::seconds(60));
}

int finishJoining(const Invocation& call, const Invitation& invitation, const Membership& membership,
                  const Identifier& actor) {
  const Clients clients = clientsToRegister();
  std::vector<std::string> problems;
  const std::vector<std::string> hooks = registerHooks(membership, clients, problems);
  const Settings settings = loadSettings();
  FlushReport sent;
  attempted(problems, [&] { sent = sendFirstHeartbeat(settings); });
  std::ranges::copy(sent.problems, std::back_inserter(problems));
  Findings checks = examine(settings, clients);
  const bool ok = problems.empty() && std::ranges::count(checks, Health::Problem, &Finding::health) == 0;
  const bool witnessed = sent.cosigning.state == Cosigning::Done;

  std::vector<std::string> lines{"Wrote the team's settings into " + userConfigFile() + "."};
  for (const std::string& file : hooks) lines.push_back("The hook is registered in " + file + ".");
  for (const Registration* client : clients) {
    if (!client->afterInstall.empty()) lines.emplace_back(client->afterInstall);
  }
  lines.push_back("Delivered " + counted(sent.delivered, "record") +
                  (witnessed ? ", and the checkpoint is cosigned." : "."));
  call.answer(
      [&](JsonWriter& out) {
        out.field("ok", ok)
            .field("tenantId", invitation.tenant)
            .field("actorId", actor)
            .field("url", invitation.url);
        out.field("hooks", hooks).field("deliveredRecords", sent.delivered).field("witnessed", witnessed);
        writeChecks(out.field("problems", problems), checks);
      },
      lines);
  if (!call.json()) {
    std::erase_if(checks, [](const Finding& check) { return check.health == Health::Ok; });
    printChecks(checks);
    if (ok) printLine("Joined. `tacet doctor` found no problem, and `tacet leave` undoes it.", Tone::Good);
  }
  if (!ok) {
    problems.emplace_back(
        problems.empty()
            ? "this machine has joined, but has a problem: mend it, and check with `tacet doctor`"
            : "joining is not finished: mend that, and run the same command again");
  }
  return reportTroubles({}, problems);
}

int joinTeam(const Invocation& call) {
  const std::string given = call.value("INVITE").value_or("-");
  if (!call.has("INVITE") && ::isatty(STDIN_FILENO) != 0)
    throw usageError("give the invitation from `tacet serve invite`, as an argument or on standard input");
  const Invitation invitation =
      Invitation::read(given == "-" ? readGivenFile(given, 4 * kMaxInvitationBytes) : given);
  std::optional<std::string> person;
  if (const auto named = call.value("--actor")) person = trimmed(*named);
  if (person ? !isIdOrAddress(*person) : !invitation.actor)
    throw usageError("--actor must say whose machine this is, by an id or an email address, not by a name");
  if (::access(hookProgram().c_str(), X_OK) != 0)
    throw Error(hookProgram() + " is missing; install both programs into one folder");
  const Settings& settings = call.settingsWithProblems();
  const Membership membership(settings);
  refuseIfGuarded(settings.dir);
  membership.checkCanJoin(invitation);

  const OwnLinkKey own = call.has("--share-earlier") ? OwnLinkKey::Shared : OwnLinkKey::Withheld;
  const auto notice = whatJoiningSends(invitation, Layout(settings.dir),
                                       person ? *person : abbreviated(invitation.actor->text()), own);
  if (call.has("--dry-run")) {
    call.answer([&](JsonWriter& out) { out.field("dryRun", true).field("notice", notice); }, notice);
    return 0;
  }
  for (const std::string& line : notice) call.json() ? printError(line) : printLine(line);
  std::fflush(stdout);
  if (!agreesToJoin(call)) throw Error("nothing was sent or changed");
  return finishJoining(call, invitation, membership, membership.join(invitation, person, own));
}

int leaveTeam(const Invocation& call) {
  const Settings& settings = call.settingsWithProblems();
  const Membership membership(settings);
  if (!membership.begun()) {
    call.answer([](JsonWriter& out) { out.field("left", false); }, {"This machine has not joined a team."});
    return 0;
  }
  refuseIfGuarded(settings.dir);
  std::vector<std::string> hooks;
  std::vector<std::string> problems;
  for (const Registration* client : kRegistrations) {
    const auto file = membership.notedHook(client->runtime);
    if (file && attempted(problems, [&] { changeHookIn(*file, *client, HookChange::Uninstall); }))
      hooks.push_back(*file);
  }
  std::vector<std::string> unsent;
  if (membership.inForce())
    attempted(unsent,
              [&] { unsent = flushStore(Store(trustworthy(settings)), std::chrono::seconds(5)).problems; });
  membership.leave();

  std::vector<std::string> lines;
  lines.reserve(hooks.size() + 2);
  for (const std::string& file : hooks) lines.push_back("Removed the hook from " + file + ".");
  if (!unsent.empty()) lines.push_back("The server may lack the latest records (" + unsent.front() + ").");
  lines.emplace_back("Left the team. The evidence is kept here, and the server keeps its copy.");
  call.answer(
      [&](JsonWriter& out) {
        out.field("left", true)
            .field("hooks", hooks)
            .field("delivered", unsent.empty())
            .field("problems", problems);
      },
      lines);
  if (!problems.empty())
    problems.emplace_back("a hook still records on this machine; `tacet uninstall --all` removes it");
  return reportTroubles({}, problems);
}

}  // namespace

Command joinCommand() {
  return {
      "join",
      "Set this machine up for a team, from an invitation",
      {{"INVITE", Takes::Value, "From `tacet serve invite`; on standard input if it is `-` or left out"},
       {"--actor", Takes::Value, "Whose machine this is, if the invitation names nobody", "ID"},
       {"--share-earlier", Takes::Nothing, "Let the team search the files of sessions from before joining"},
       {"--yes", Takes::Nothing, "Do not ask first; only a terminal is asked"},
       {"--dry-run", Takes::Nothing, "Say what would be sent, and do nothing"},
       jsonOption()},
      joinTeam};
}

Command leaveCommand() {
  return {"leave", "Undo `join`, and keep the evidence", {jsonOption()}, leaveTeam};
}

}  // namespace tacet
