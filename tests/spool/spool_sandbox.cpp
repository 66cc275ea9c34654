#include "tests/spool/spool_sandbox.h"

#include "config/text.h"
#include "store/jobs.h"

namespace tacet::test {

Lines linesIn(const MockRequest& request) {
  Lines lines;
  const JsonDocument body(request.body);
  for (const Json event : body["events"].items()) lines.emplace(event["metadata"]["record"].text());
  return lines;
}

SpoolSandbox::SpoolSandbox() {
  variables["TACET_INGEST_URL"] = server.url() + "/api/ingest";
  variables["TACET_INGEST_KEY"] = "KEYCANARY";
}

RunResult SpoolSandbox::call() {
  RunResult result =
      hook(payload("PreToolUse", bashCall("toolu_" + std::to_string(++calls_), "echo CANARY")));
  EXPECT_EQ(result.status, 0) << result.err;
  return result;
}

void SpoolSandbox::makeBacklog(int batches) {
  for (int made = 0; made < batches; ++made) call();
  server.answer({.status = 503});
  sendLive();
  endBackoff();
  server.answer({});
  server.takeRequests();
}

Strings SpoolSandbox::senderCommand() const {
  Job(layout(), JobName::Send).request();
  return {programPath("tacet"), "settle", "--worker", "send"};
}

RunResult SpoolSandbox::spool(Strings arguments) const {
  arguments.insert(arguments.begin(), "spool");
  return tacet(arguments);
}

std::string SpoolSandbox::counts() const {
  const JsonDocument now = status();
  return now["pending"].canonical() + " " + now["held"].canonical() + " " + now["quarantined"].canonical() +
         " " + now["unqueuedRecords"].canonical();
}

namespace {

Lines linesOf(const Strings& files) {
  Lines lines;
  for (const std::string& file : files) {
    const std::string text = readFile(file).value_or("");
    for (const std::string_view line : split(text, '\n')) {
      if (decodeRecord(line)) lines.emplace(line);
    }
  }
  return lines;
}

}  // namespace

Lines SpoolSandbox::stored() const {
  Strings files = filesUnder(layout().sessions());
  files.push_back(layout().ledger());
  return linesOf(files);
}

Lines SpoolSandbox::queued() const {
  Lines lines;
  for (const char* state : {"/pending", "/held", "/quarantine"})
    lines.merge(linesOf(filesUnder(layout().spool() + state)));
  return lines;
}

const Lines& SpoolSandbox::delivered() {
  for (const MockRequest& request : server.requests()) {
    if (request.answered == 200 && counted_.insert(request.body).second) delivered_.merge(linesIn(request));
  }
  return delivered_;
}

::testing::AssertionResult SpoolSandbox::accountsForEverything() {
  const Lines inQueue = queued();
  const Lines& sent = delivered();
  Count notQueued = 0;
  Count missing = 0;
  for (const std::string& line : stored()) {
    notQueued += inQueue.contains(line) ? 0 : 1;
    missing += inQueue.contains(line) || sent.contains(line) ? 0 : 1;
  }
  // A record may be reported although it arrived, if the sender died before it could note that.
  const Count reported = status()["unqueuedRecords"].integer().value();
  return ::testing::AssertionResult(reported >= missing && reported <= notQueued)
         << missing << " records are neither delivered nor queued, and status reports " << reported;
}

}  // namespace tacet::test
