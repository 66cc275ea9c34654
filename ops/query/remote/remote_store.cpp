#include "ops/query/remote/remote_store.h"

#include "config/endpoint.h"
#include "config/text.h"
#include "ops/query/remote/wire_types.h"
#include "ops/team/ingest_keys.h"
#include "ops/text/wording.h"
#include "store/clock.h"
#include "store/hex.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxAnswerBytes = 256 << 20;
constexpr std::chrono::minutes kAnswerTime{10};
constexpr int kMostWaitsForATurn = 30;
constexpr int kUsageStatus = 400;
constexpr int kFailedStatus = 422;
constexpr int kTooManyStatus = 429;

RemoteStore* remoteInUse = nullptr;

TargetSettings serverAt(std::string_view url, const Settings& settings) {
  TargetSettings server = settings.read;
  url = trimmed(url);
  const auto endpoint = inspectUrl(url);
  if (!endpoint) throw usageError("--server must be an http:// or https:// URL without credentials");
  for (const SettingProblem& problem : settings.problems) {
    if (problem.target == server.name) throw usageError(problem.message);
  }
  if (!endpoint->encrypted && !endpoint->loopback && !server.allowHttp)
    throw usageError("--server must use https, unless it is on loopback or TACET_READ_ALLOW_HTTP is true");
  const auto key = ReadKeyText::parse(server.key);
  if (!key) {
    throw usageError(std::string(server.key.empty() ? "--server needs a read key"
                                 : isKeyOfTacet(server.key)
                                     ? "that is an ingest key, which reads nothing"
                                     : "that is not a read key alone, whole and in UTF-8") +
                     "; set TACET_READ_KEY or TACET_READ_KEY_FILE to one from `tacet serve key add --read`");
  }
  server.key = key->secret;
  server.pin = endpoint->encrypted ? key->pin : "";
  // People have the address that machines deliver to at hand.
  constexpr std::string_view kIngestRoute = "/api/ingest";
  url = url.substr(0, url.find_last_not_of('/') + 1);
  if (url.ends_with(kIngestRoute)) url.remove_suffix(kIngestRoute.size());
  server.url = std::string(url).append(kReadPath);
  return server;
}

Error refusalIn(const HttpResponse& response) {
  if (response.failure && response.failure->text() == "tls") {
    return Error(
        "the server's certificate is not the one that the read key pins, and no known authority vouches for "
        "it; ask for a new key, or set TACET_READ_CA_FILE");
  }
  if (response.failure) return Error("no answer from the server: " + response.failure->text());
  const auto body = JsonDocument::tryParse(response.body);
  const std::string message(body ? (*body)["error"].text() : "");
  if (response.status == 404)
    return Error("that server takes no questions; check the URL, and that it runs 0.2.0 or later");
  if (message.empty())
    return Error("what answered is not a tacet server (HTTP " + std::to_string(response.status) + ")");
  if (response.status == kUsageStatus) return usageError(message);
  return Error(response.status == kFailedStatus ? message : "the server refused: " + message);
}

}  // namespace

RemoteStore::RemoteStore(const Settings& settings, std::string_view url, std::string question)
    : server_(serverAt(url, settings)),
      question_(std::move(question)),
      name_(randomHex(12)),
      client_(server_) {
  auto welcome = one<wire::Welcome>("welcome");
  for (std::string& secret : welcome.linkKeys) linkKeys_.emplace_back(std::move(secret));
  wholeTenant_ = welcome.wholeTenant;
  remoteInUse = this;
}

RemoteStore::~RemoteStore() {
  remoteInUse = nullptr;
}

RemoteStore* RemoteStore::current() {
  return remoteInUse;
}

void RemoteStore::leaveOutLocalStore(Settings& settings) {
  settings.dir = "/dev/null/remote";
}

HttpResponse RemoteStore::post(const HttpRequest& request) {
  const std::lock_guard lock(posting_);
  for (int waits = 0;;) {
    HttpResponse response = client_->post(request, kAnswerTime);
    if (response.failure && response.failure->text() == "pin" && !server_.pin.empty()) {
      // Nothing was sent. A renewed certificate may have a new key, and then an authority must vouch for it.
      server_.pin.clear();
      client_.emplace(server_);
    } else if (response.status == kTooManyStatus && ++waits <= kMostWaitsForATurn) {
      timeSource().sleep(std::chrono::seconds(1));
    } else {
      return response;
    }
  }
}

void RemoteStore::ask(std::string_view lookup, const std::string& arguments,
                      const std::function<void(Json)>& take) {
  const HttpResponse response =
      post({.url = server_.url,
            .headers = {"Authorization: Bearer " + server_.key, "Content-Type: application/json"},
            .body = jsonObject([&](JsonWriter& out) {
              out.field("question", question_).field("reading", name_ + "-" + std::to_string(catchUps_));
              out.field("lookup", lookup).key("arguments").raw(arguments);
            }),
            .maxResponseBytes = kMaxAnswerBytes});
  if (response.status != 200 || response.contentType != kLookupAnswerType) throw refusalIn(response);
  if (response.body.size() == kMaxAnswerBytes)
    throw Error("the answer has 256 MiB or more; narrow the question");
  // A proxy may end a body early without a sign, so the last line says that it is the last.
  bool ended = false;
  for (const std::string_view line : split(response.body, '\n')) {
    const auto document = JsonDocument::tryParse(std::string(line));
    if (!document) throw Error("the server's answer is damaged");
    if ((*document)["item"].present()) take((*document)["item"]);
    ended = (*document)["end"].boolean() == true;
  }
  if (!ended) throw Error("the server's answer was cut short");
}

}  // namespace tacet
