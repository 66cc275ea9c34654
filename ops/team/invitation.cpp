#include "ops/team/invitation.h"

#include <algorithm>

#include "config/delivery.h"
#include "config/endpoint.h"
#include "config/joining.h"
#include "config/text.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "store/json.h"
#include "store/proof/base64.h"
#include "store/proof/note.h"

namespace tacet {
namespace {

constexpr std::string_view kInvitationPrefix = "tacet_invite_";

bool isPlainAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

/// The base64 that follows the prefix, in the usual alphabet.
std::string digitsOfInvitation(std::string_view rest) {
  std::string digits;
  for (const char c : rest.substr(0, rest.find_first_of("\"'`"))) {
    if (!contains(" \t\r\n", {&c, 1})) digits += c;
  }
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  return digits.append((4 - digits.size() % 4) % 4, '=');
}

}  // namespace

const TeamSetting& checkedTeamSetting(const std::string& key, const std::string& value) {
  const auto* row = std::ranges::find(kTeamSettings, key, &TeamSetting::key);
  if (row == kTeamSettings.end()) {
    throw usageError("in this version of tacet an invitation can set only " +
                     joined(kTeamSettings, ", ", &TeamSetting::key));
  }
  if (trimmed(value).empty() || value.size() > 128 || !isPlainAscii(value))
    throw usageError(key + " must be 1 to 128 printable ASCII characters");
  const Settings tried = loadSettings(
      [&](const std::string& name) { return name == variableFor(key) ? std::optional(value) : std::nullopt; },
      "");
  if (!tried.problems.empty()) throw usageError(tried.problems.front().message);
  return *row;
}

void checkServerAddress(const std::string& url, const std::string& pin) {
  const auto endpoint = inspectUrl(url);
  if (!endpoint || !isPlainAscii(url) || url.size() > 512 || url.find_first_of("?#") != std::string::npos)
    throw usageError("the server's address must be a URL such as https://evidence.example.com:4983");
  if (!endpoint->encrypted && !endpoint->loopback)
    throw usageError(
        "the server's address must use https, since keys are sent to it; `tacet serve --tls` needs no "
        "certificate");
  if (!pin.empty() && !endpoint->encrypted)
    throw usageError("the server speaks TLS, so its address must use https");
  if (!pin.empty() && (!isPin(pin) || pin.size() > 256))
    throw usageError("a pin is `sha256//` and the hash of a public key in base64");
}

std::string Invitation::text() const {
  std::string digits = toBase64(jsonObject([this](JsonWriter& out) {
    out.field("id", id).field("secret", secret).field("url", url).field("pin", pin).field("witness", witness);
    out.field("tenant", tenant).fieldIfSet("actor", actor).field("expires", expiresAt);
    out.key("settings").object([&] {
      for (const auto& [key, value] : settings) out.field(key, value);
    });
  }));
  std::erase(digits, '=');
  std::ranges::replace(digits, '+', '-');
  std::ranges::replace(digits, '/', '_');
  return std::string(kInvitationPrefix) + digits;
}

Invitation Invitation::read(std::string_view given) {
  const auto start = given.find(kInvitationPrefix);
  if (start == std::string_view::npos) {
    throw usageError("that is no invitation: one is UTF-8 text that starts with " +
                     std::string(kInvitationPrefix) + ", and a file that holds one goes on standard input");
  }
  const std::string digits = digitsOfInvitation(given.substr(start + kInvitationPrefix.size()));
  const auto document =
      JsonDocument::tryParse(digits.size() > kMaxInvitationBytes ? "" : fromBase64(digits).value_or(""));
  const Json root = document ? document->root() : Json();
  const auto named = Identifier::parse(root["id"].text());
  const auto team = Identifier::parse(root["tenant"].text());
  const auto expiry = Timestamp::parse(root["expires"].text());
  if (!named || !team || !expiry || !VerifierKey::parse(root["witness"].text()))
    throw usageError("the invitation is cut short or damaged; copy the whole of it, and nothing after it");
  Invitation invitation{*named,
                        std::string(root["secret"].text()),
                        std::string(root["url"].text()),
                        std::string(root["pin"].text()),
                        std::string(root["witness"].text()),
                        *team,
                        Identifier::parse(root["actor"].text()),
                        *expiry};
  checkServerAddress(invitation.url, invitation.pin);
  for (const auto& [key, value] : root["settings"].members()) {
    checkedTeamSetting(std::string(key), std::string(value.text()));
    invitation.settings.emplace(key, value.text());
  }
  return invitation;
}

Hash proofOfInvitation(const Hash& invitation, std::string_view challenge) {
  return hmacSha256(invitation.view(), {"tacet.v1.invitation", challenge});
}

std::string invitationFile(const Layout& server, const Identifier& id) {
  return server.root() + "/server/invitations/" + id.text();
}

InvitationState stateOf(const ListedInvitation& invitation, Timestamp now) {
  if (invitation.revoked) return InvitationState::Revoked;
  if (std::ssize(invitation.keys) >= invitation.made.uses) return InvitationState::Used;
  return now < invitation.made.expiresAt ? InvitationState::Open : InvitationState::Expired;
}

}  // namespace tacet
