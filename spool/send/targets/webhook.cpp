// One alert a request, signed by the Standard Webhooks convention, with a `text` that Slack shows.

#include "spool/send/protocol.h"
#include "store/error.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

constexpr int kGone = 410;
constexpr std::size_t kMessageIdDigits = 32;

/// Slack reads `<`, `>` and `&` as markup, even inside code.
std::string slackCode(std::string_view text) {
  std::string code = "`";
  for (const char c : text)
    code += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  return code + "`";
}

std::string sentenceFor(const AlertRaised& alert) {
  const auto named = [](const char* before, const std::optional<Identifier>& name) {
    return name ? before + slackCode(name->text()) : "";
  };
  if (alert.kind == AlertKind::Overflow) {
    return "tacet: too many alerts to send one by one; " + std::to_string(alert.count.value_or(0)) +
           " left out. See `tacet findings` and `tacet fleet`.";
  }
  const std::string whose = named(" of ", alert.actorId) + named(" in tenant ", alert.tenantId);
  if (alert.kind == AlertKind::Finding) {
    return "tacet: finding" + named(" ", alert.findingId) + named(": ", alert.subject) +
           named(" under the rule ", alert.rule) + named(", in session ", alert.sessionId) + whose + ".";
  }
  return "tacet: " + (alert.machineId ? named("machine ", alert.machineId) + whose : "the server") +
         named(alert.kind == AlertKind::Flag ? " has the flag " : " no longer has the flag ", alert.subject) +
         ".";
}

std::string alertBody(const AlertRaised& alert, Timestamp at) {
  JsonWriter out;
  out.object([&] {
    out.field("type", "tacet." + std::string(nameOf(alert.kind))).field("timestamp", at);
    out.field("text", sentenceFor(alert)).key("data").object([&] {
      out.fieldIfSet("findingId", alert.findingId).fieldIfSet("rule", alert.rule);
      out.fieldIfSet(alert.kind == AlertKind::Finding ? "subject" : "flag", alert.subject);
      out.fieldIfSet("sessionId", alert.sessionId).fieldIfSet("machineId", alert.machineId);
      out.fieldIfSet("actorId", alert.actorId).fieldIfSet("tenantId", alert.tenantId);
      out.fieldIfSet("count", alert.count);
    });
  });
  return out.take();
}

HttpRequest encodeWebhook(const TargetSettings& settings, std::string_view batch,
                          const EncodingContext& /*context*/) {
  HttpRequest request{settings.url, {"Content-Type: application/json"}};
  std::string id;
  forEachBatched(batch, [&](const BatchedRecord& batched) {
    const auto* alert = batched.record.as<AlertRaised>();
    if (alert == nullptr || !id.empty()) throw Error("a batch in the webhook's queue is not one alert");
    // Not its `seq`, which a server that was put back uses again.
    id = "msg_" + leafHash(batched.line).text().substr(0, kMessageIdDigits);
    request.body = alertBody(*alert, batched.record.at);
  });
  const std::string seconds = std::to_string(Timestamp::now().ms / 1000);
  request.headers.insert(request.headers.end(), {"webhook-id: " + id, "webhook-timestamp: " + seconds});
  if (!settings.key.empty()) {
    const std::string secret = fromBase64(settings.key.substr(settings.key.find('_') + 1)).value();
    const Hash signature = hmacSha256(secret, {id, ".", seconds, ".", request.body});
    request.headers.push_back("webhook-signature: v1," + toBase64(signature.view()));
  }
  return request;
}

/// Nothing of the answer's body is kept, since it might repeat the URL.
Answer judgeWebhook(const HttpResponse& response) {
  if (response.successful()) return {Disposition::Delivered, response.status};
  if (response.wrongSetUp() || response.status == kGone || response.status / 100 == 3)
    return {Disposition::Pause, response.status, Identifier::of("webhook_refused")};
  return {response.passing() ? Disposition::Retry : Disposition::Reject, response.status};
}

std::string deletionInWebhook(const TargetSettings& /*settings*/, const std::string& /*tenant*/,
                              const std::set<Identifier>& /*logs*/) {
  return "Webhook: it has no records, but delete any alerts there that name these sessions";
}

}  // namespace

Protocol webhookProtocol() {
  // Slack's `ok` may come as text/html, and by the convention any 2xx is a success.
  return {.encode = encodeWebhook,
          .judge = judgeWebhook,
          .deletionStep = deletionInWebhook,
          .request = {.records = 1},
          .answersWithPages = true};
}

}  // namespace tacet
