#include "ops/server/read_route.h"

#include "ops/query/remote/remote_store.h"
#include "ops/query/scope.h"
#include "ops/team/under_way.h"
#include "ops/text/wording.h"
#include "store/file.h"
#include "store/keys.h"

namespace tacet {
namespace {

/// An answer can take a core for a long time, and machines must still be able to deliver.
constexpr int kMostAnswersAtOnce = 8;
constexpr std::size_t kLongestQuestionName = 16;

WebReply askAgainSoon(std::string_view message) {
  WebReply reply = WebReply::refusal(429, "rate_limited", message);
  reply.headers["Retry-After"] = "1";
  return reply;
}

bool isQuestionName(std::string_view name) {
  return !name.empty() && name.size() <= kLongestQuestionName &&
         std::ranges::all_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

}  // namespace

ReadRoute::ReadRoute(const Settings& settings, const Admission& admission, Lookups lookups,
                     RateCheck withinRate)
    : settings_(settings),
      admission_(admission),
      lookups_(std::move(lookups)),
      withinRate_(std::move(withinRate)) {}

std::optional<WebReply> ReadRoute::refusalOf(const std::optional<IngestKey>& key) const {
  if (!key) {
    WebReply reply = WebReply::refusal(401, "unknown_key",
                                       "that is no key of this server from `tacet serve key add --read`");
    reply.headers["WWW-Authenticate"] = "Bearer";
    return reply;
  }
  const bool expired = key->expiresAt && key->expiresAt <= Timestamp::now();
  if (!key->revokedAt && !expired) return std::nullopt;
  const std::string_view code = key->revokedAt ? "key_revoked" : "key_expired";
  writeDown(*key, [code](JsonWriter& out) { out.field("refused", code); });
  return WebReply::refusal(403, code, key->revokedAt ? "this key was revoked" : "this key has expired");
}

std::optional<WebReply> ReadRoute::screen(const WebRequest& request) const {
  const auto key = admission_.readKeyOf(request);
  if (key && !withinRate_(*key)) return askAgainSoon("this key makes too many requests");
  return refusalOf(key);
}

void ReadRoute::writeDown(const IngestKey& key, const std::function<void(JsonWriter&)>& writeMore) const {
  const std::string now = Timestamp::now().text();
  const std::string month = now.substr(0, std::string_view("2026-12").size());
  File::openToAppend(Layout(settings_.dir).root() + "/server/reads/" + month + ".jsonl")
      .write(jsonObject([&](JsonWriter& out) {
               writeMore(out.field("at", now).field("keyId", key.id).field("tenantId", key.tenant));
             }) +
             "\n");
}

WebReply ReadRoute::answer(WebRequest& request) {
  const auto key = admission_.readKeyOf(request);
  if (auto refusal = refusalOf(key)) return std::move(*refusal);
  const auto body = JsonDocument::tryParse(std::move(request.body));
  const Json asked = body ? body->root() : Json();
  const auto lookup = lookups_.find(asked["lookup"].text());
  if (!isQuestionName(asked["question"].text()) || !asked["lookup"].string())
    return WebReply::refusal(400, "malformed",
                             R"(the body must be {"question":…,"lookup":…,"arguments":{…}})");
  if (lookup == lookups_.end())
    return WebReply::refusal(422, "unknown_lookup", "the server cannot answer that yet; upgrade it");
  const UnderWay counted(answering_);
  if (counted.place() > kMostAnswersAtOnce) return askAgainSoon("it is busy with other questions");
  writeDown(*key, [&](JsonWriter& out) {
    out.field("question", asked["question"].text()).field("lookup", lookup->first);
  });
  return lookUp(*key, lookup->second, asked);
}

WebReply ReadRoute::lookUp(const IngestKey& key, const Lookups::mapped_type& lookup, Json asked) {
  const Layout layout(settings_.dir);
  const bool byRoster = key.actor || key.team;
  const ScopedReading scoped(
      Scope::ofKey(key, byRoster ? Roster::load(layout, knownLinkKeys(layout, settings_)) : Roster()));
  const auto reading = Identifier::parse(asked["reading"].text());
  const std::string name = reading ? key.id.text() + " " + reading->text() : "";
  LookupCall call(settings_, asked["arguments"], indexes_.take(name));
  try {
    lookup(call);
  } catch (const Error& error) {
    // The server then logs it, and tells the reader only that it failed.
    if (call.namesServersFiles(error.what())) throw;
    const bool usage = error.kind() == Error::Kind::Usage;
    return WebReply::refusal(usage ? 400 : 422, usage ? "usage" : "failed", nameAsUtf8(error.what()));
  }
  if (auto index = call.releaseIndex(); reading && index) indexes_.keep(name, std::move(index));
  return {200, call.finish(), std::string(kLookupAnswerType), {{"Cache-Control", "no-store"}}};
}

}  // namespace tacet
