// What `tacet --help` lists. A new command needs a place in a group and an example.

#include "config/text.h"
#include "ops/cli/bundle_questions.h"
#include "ops/cli/commands.h"
#include "ops/cli/commands/spool.h"
#include "ops/cli/remote_questions.h"

namespace tacet {
namespace {

constexpr std::string_view kExamples = R"(tacet install --project
tacet uninstall --dry-run
tacet doctor
tacet import --project ~/greeter
tacet completions bash > ~/.local/share/bash-completion/completions/tacet
tacet manual ~/.local/share/man/man1
tacet sessions --since 7d --risk destructive
tacet sessions --server https://tacet.example.com:4983
tacet show last
tacet events --status failed --follow
tacet explain "git push --force"
tacet events --reason secret_read --mode bypassPermissions
tacet findings --since 7d --check
tacet findings review f_3b1f0c9a27de --note "a test key, since rotated"
tacet inventory --since 30d
tacet who src/app.c
tacet blame src/app.c --rev main
tacet coverage main..topic --check
tacet stats --since 30d --project .
tacet usage --by model --since 7d
tacet transcript show last --brief
tacet transcript search "connection refused" --in last
tacet ui
tacet mcp
tacet query "{ sessions(limit: 5) { id status errorCount } }"
tacet schema > tacet.graphql
tacet verify
tacet verify quarter.tacet --key signer.vkey
tacet missing --since 30d --project .
tacet missing close d_5e0c7a91b3f2 --reason "the laptop was stolen"
tacet audit --since 7d
tacet settle
tacet export last -o session.tacet
tacet export --since 2026-10-01 --until 2026-12-31 -o quarter.tacet
tacet report --since 2026-10-01 --until 2026-12-31 -o quarter.html
tacet prove last 4 prompt -o fact.tacet < prompt.txt
tacet checkpoint > kept.txt
tacet key show > signer.vkey
tacet key rotate
tacet key reset --reason "the signing key was lost"
tacet erase --actor dev-1 --reason "request 18" --dry-run
tacet prune --older-than 180d --dry-run
tacet hold add --actor dev-1 --reason "case 12"
tacet hold list
tacet hold release h_fbc52a511a41 --reason "case 12 is closed"
tacet join < dev-1.invite
tacet join --actor dev-2 < team.invite
tacet leave
tacet flush --timeout 60
tacet spool status --check
tacet spool drain --backfill
tacet spool backfill --resend --since 7d
tacet spool pause --reason "the server is moving"
tacet spool canary
tacet spool resume --acknowledge "the server has moved"
tacet spool quarantine
tacet spool quarantine show 3f9c2a71
tacet spool quarantine requeue --all
tacet spool quarantine discard 3f9c2a71 --reason "too large for the target"
tacet serve --listen 0.0.0.0:4983 --tls-cert cert.pem --tls-key key.pem
tacet serve --listen 0.0.0.0:4983 --tls
tacet serve invite --tenant acme --actor dev-1 --url https://evidence.example.com:4983
tacet serve invite --tenant acme --uses 50 --expires 2d --url https://evidence.example.com:4983
tacet serve invitations
tacet serve invitations revoke i_9d41c07a52be --reason "sent to the wrong address"
tacet serve link-key show > link.key
tacet serve link-key rotate --without dev-1 --reason "left the team"
tacet serve key add --tenant acme --actor dev-1
tacet serve key add --read --tenant acme --team payments --expires 90d
tacet serve key list
tacet serve key revoke 14e0f6444f0f --reason "the key leaked"
tacet serve pause acme --reason "the disk is nearly full"
tacet serve resume acme
tacet serve vkey > witness.vkey
tacet serve roster import people.csv
tacet serve roster list --team platform
tacet serve roster clear --tenant acme
tacet serve backup /srv/backups/tacet-monday
tacet serve acknowledge --reason "restored Monday's backup, and revoked one key again"
tacet fleet --check
tacet fleet retire 7b7d2afa5bd9294ad22164f2 --reason "the machine was lost")";

std::vector<Command> groupedCommands() {
  std::vector<Command> table;
  const auto add = [&table](const char* group, std::vector<Command> commands) {
    for (Command& command : commands) table.emplace_back(std::move(command)).group = group;
  };
  add("Set up recording", {installCommand(), uninstallCommand(), doctorCommand(), importCommand()});
  add("See what agents did",
      {sessionsCommand(), showCommand(), eventsCommand(), whoCommand(), blameCommand(), coverageCommand(),
       statsCommand(), usageCommand(), transcriptCommand(), explainCommand(), uiCommand()});
  add("Review it against a policy", {findingsCommand(), inventoryCommand()});
  add("Check the evidence", {verifyCommand(), missingCommand(), auditCommand(), settleCommand()});
  add("Give evidence to an auditor",
      {exportCommand(), reportCommand(), proveCommand(), checkpointCommand(), keyCommand()});
  add("Erase or keep sessions", {eraseCommand(), pruneCommand(), holdCommand()});
  add("Deliver from this machine", {joinCommand(), leaveCommand(), flushCommand(), spoolCommand()});
  add("Run a team's server", {serveCommand(), fleetCommand()});
  add("Ask from a program", {mcpCommand(), queryCommand(), schemaCommand()});
  add("Set up your shell", {completionsCommand(), manualCommand()});
  std::ranges::for_each(table, allowServer);
  std::ranges::for_each(table, allowBundle);
  return table;
}

}  // namespace

const std::vector<Command>& commandTable() {
  static const std::vector<Command> table = groupedCommands();
  return table;
}

std::vector<std::string_view> examplesOf(const std::string& path) {
  std::vector<std::string_view> examples = split(kExamples, '\n');
  std::erase_if(examples,
                [&](std::string_view line) { return line != path && !line.starts_with(path + " "); });
  return examples;
}

}  // namespace tacet
