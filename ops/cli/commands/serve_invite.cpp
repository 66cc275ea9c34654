#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/inviting.h"
#include "ops/query/selection.h"
#include "ops/team/server_pin.h"
#include "ops/team/witness.h"
#include "ops/text/diagnostics.h"
#include "ops/text/moment.h"

namespace tacet {
namespace {

std::string serverAddressIn(const Invocation& call) {
  std::string url(trimmed(*call.value("--url")));
  while (url.ends_with('/')) url.pop_back();
  constexpr std::string_view kIngestRoute = "/api/ingest";
  if (url.ends_with(kIngestRoute)) url.resize(url.size() - kIngestRoute.size());
  return url;
}

Invitation invitationAskedFor(const Invocation& call) {
  const auto tenant = Identifier::parse(trimmed(*call.value("--tenant")));
  if (!tenant) throw usageError("a tenant is 1 to 128 letters, digits and `_.:-`, such as acme");
  const auto life = parseAge(trimmed(call.value("--expires").value_or("7d")));
  if (!life || *life <= 0 || *life > 365 * kDayMs)
    throw usageError("--expires must be an age from 1s to 1y, such as 2d");
  Invitation invitation{.url = serverAddressIn(call),
                        .pin = call.value("--pin").value_or(serverPin(call.layout()).value_or("")),
                        .tenant = *tenant,
                        .expiresAt = {Timestamp::now().ms + *life}};
  if (invitation.pin == "none") invitation.pin.clear();
  checkServerAddress(invitation.url, invitation.pin);
  for (const std::string& setting : call.values("--set")) {
    std::string_view rest = setting;
    const std::string key(trimmed(takeUntil(rest, '=')));
    checkedTeamSetting(key, invitation.settings[key] = trimmed(rest));
  }
  return invitation;
}

int invite(const Invocation& call) {
  const auto uses = call.number("--uses", 1, 100'000);
  const auto actor = call.value("--actor");
  if (actor ? trimmed(*actor).empty() : !uses)
    throw usageError(
        "--actor must name the person, or else --uses the number of machines that will each say whose they "
        "are");
  Invitation invitation = invitationAskedFor(call);
  if (actor) {
    const std::string person = personForKey(call.settings(), invitation.tenant, *actor);
    if (!isIdOrAddress(person))
      throw usageError("--actor must be an id, an email address, or a name on that tenant's roster");
    invitation.actor = call.store().linkKey().actor(person);
  }
  invitation.witness = witnessKeyOf(call.store()).verifier().text();
  makeInvitation(call.store(), invitation, uses.value_or(1));
  call.answer(
      [&](JsonWriter& out) {
        out.field("invite", invitation.text())
            .field("expiresAt", invitation.expiresAt)
            .field("id", invitation.id);
      },
      {invitation.text()});
  if (!call.json()) {
    printError("invitation " + invitation.id.text() + " lets " + counted(uses.value_or(1), "machine") +
               " join until " + formatTime(invitation.expiresAt) +
               " UTC; hand it over as you would a password");
  }
  if (invitation.pin.empty() && !call.has("--pin") && lowercased(invitation.url).starts_with("https"))
    printError(
        "no server has spoken TLS from this folder, so an authority must vouch for the certificate at that "
        "address");
  return 0;
}

int listInvitations(const Invocation& call) {
  const ServerState state(usedStore(call.settings()), ServerState::Reading::Cached);
  std::vector<ListedInvitation> all;
  for (const auto& [id, listed] : state.facts().invitations) all.push_back(listed);
  std::ranges::stable_sort(all, {}, [](const ListedInvitation& one) { return one.made.expiresAt; });
  const Timestamp now = Timestamp::now();
  if (call.json()) {
    printJsonObjects(all, [now](JsonWriter& out, const ListedInvitation& one) {
      out.field("id", one.made.invitationId)
          .field("tenantId", one.made.tenantId)
          .field("actorId", one.made.subjectId);
      out.field("uses", one.made.uses)
          .field("keyIds", one.keys)
          .field("expiresAt", one.made.expiresAt)
          .field("state", stateOf(one, now));
    });
    return 0;
  }
  Table table({"ID", "TENANT", "PERSON", "USED", "EXPIRES (UTC)", "STATE"});
  for (const ListedInvitation& one : all) {
    const InvitationMade& made = one.made;
    table.add({made.invitationId.text(), made.tenantId.text(),
               made.subjectId ? abbreviated(made.subjectId->text()) : "anyone",
               std::to_string(one.keys.size()) + " of " + std::to_string(made.uses),
               formatTime(made.expiresAt), nameOf(stateOf(one, now))});
  }
  all.empty() ? printLine("No invitations yet: `tacet serve invite` makes one.") : table.print();
  return 0;
}

int endInvitation(const Invocation& call) {
  const auto reason = call.reason("--reason");
  const std::string id(trimmed(*call.value("ID")));
  existingStore(call.settings());
  revokeInvitation(call.store(), id, reason);
  call.answer([&](JsonWriter& out) { out.field("id", id).field("state", InvitationState::Revoked); },
              {"Invitation " + id + " is revoked. The keys that it gave stay in force."});
  return 0;
}

Layout folderOfServer(const Invocation& call) {
  Layout layout = existingStore(call.settings());
  if (!pathExists(layout.witnessKey()))
    throw Error(layout.root() + " is not a server's folder; run this on the server");
  return layout;
}

int showLinkKey(const Invocation& call) {
  folderOfServer(call);
  const std::string secret = teamLinkKey(call.store());
  call.answer([&](JsonWriter& out) { out.field("linkKeyId", LinkKey(secret).id()).field("key", secret); },
              {secret});
  return 0;
}

int replaceLinkKey(const Invocation& call) {
  const auto reason = call.reason("--reason");
  const Layout layout = folderOfServer(call);
  std::vector<std::set<Identifier>> leavers;
  for (const std::string& name : call.values("--without"))
    leavers.push_back(spellingsOfActor(layout, call.settings(), name));
  const Rotation done = rotateLinkKey(call.store(), leavers, reason);
  std::vector<std::string> lines{
      "The team's link key is now " + done.linkKeyId.text() + ". Back up the server.",
      "Revoked " + counted(std::ssize(done.revokedKeys), "key") + " and " +
          counted(std::ssize(done.revokedInvitations), "open invitation") + ".",
      counted(done.fetchingKeys, "joined machine") + " will fetch it after the next turn or flush."};
  if (done.otherKeys > 0) {
    lines.push_back("For " + counted(done.otherKeys, "key") +
                    " from `tacet serve key add`, hand over what `tacet serve link-key show` prints.");
  }
  call.answer(
      [&](JsonWriter& out) {
        out.field("linkKeyId", done.linkKeyId)
            .field("revokedKeys", done.revokedKeys)
            .field("revokedInvitations", done.revokedInvitations);
        out.field("fetchingKeys", done.fetchingKeys).field("otherKeys", done.otherKeys);
      },
      lines);
  return 0;
}

}  // namespace

std::vector<Command> serveInviteCommands() {
  const Option reason{"--reason", Takes::Value, "Why, for the ledger", "TEXT"};
  return {
      {"invite",
       "Make an invitation for `tacet join`",
       {{"--tenant", Takes::RequiredValue, "The team's name", "NAME"},
        {"--actor", Takes::Value, "The person's id, email address, or name on the roster", "ID"},
        {"--url", Takes::RequiredValue, "This server's address, as machines reach it", "URL"},
        {"--uses", Takes::Value, "For this many machines; without --actor, each says whose it is", "N"},
        {"--expires", Takes::Value, "After this long; 7d by default", "AGE"},
        {"--set", Takes::Values,
         "A setting for the machine: " + joined(kTeamSettings, ", ", &TeamSetting::key), "KEY=VALUE"},
        {"--pin", Takes::Value, "Of a proxy's certificate, or `none`; by default this server's", "PIN"},
        jsonOption()},
       invite},
      {"invitations",
       "List the invitations",
       {jsonOption()},
       listInvitations,
       {{"revoke",
         "End an invitation",
         {{"ID", Takes::RequiredValue, "From `tacet serve invitations`"}, reason, jsonOption()},
         endInvitation}}},
      {.name = "link-key",
       .summary = "Show or change the link key that the team shares",
       .subcommands =
           {{"show", "Print the secret, for a machine that is set up by hand", {jsonOption()}, showLinkKey},
            {"rotate",
             "Go on under a new key, which joined machines fetch",
             {{"--without", Takes::Values, "Someone who has left, whose keys are revoked first", "ID"},
              reason,
              jsonOption()},
             replaceLinkKey}}},
  };
}

}  // namespace tacet
