// The peak of 10,000 developers on one server: their machines' records, turn ends and connections, with
// readers and the lookout at work. BENCH_SCALE shortens the minute that is played, and keeps the team's size.

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <future>
#include <random>
#include <thread>

#include "ops/team/holdings.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/ledger_files.h"
#include "ops/team/orders_protocol.h"
#include "ops/team/replica.h"
#include "ops/team/server_head.h"
#include "ops/team/witness.h"
#include "spool/send/protocol.h"
#include "store/hex.h"
#include "store/proof/base64.h"
#include "tests/bench/load_client.h"
#include "tests/bench/report.h"
#include "tests/bench/running_server.h"

namespace tacet::bench {
namespace {

constexpr int kMachines = 10'000;
constexpr double kRecordsASecond = 1600;
constexpr int kCallsATurn = 14;
/// With the turn's end and its seal.
constexpr int kRecordsATurn = 2 * kCallsATurn + 2;
constexpr double kSecondsBetweenTurns = kMachines * kRecordsATurn / kRecordsASecond;
// The means of exponential waits.
constexpr double kSecondsInACall = 0.5;
constexpr double kSecondsBetweenCalls = 3.5;
/// How long a sender keeps its connection after its last request.
constexpr double kSenderStays = 20;
constexpr int kTurnsASession = 10;
constexpr int kEarlierCalls = 4;
constexpr int kReaders = 2;
const std::string kSite = "https://127.0.0.1";

Identifier tenant() {
  return Identifier::of("acme");
}

std::string developer(int number) {
  return "developer-" + std::to_string(number);
}

/// What the real hook wrote for a session's start and one call.
struct Specimen {
  explicit Specimen(const Workbench& bench) {
    bench.startTurn();
    for (const char* event : {"PreToolUse", "PostToolUse"}) execute(bench.shellCall(event, 1));
    const File log = File::openToRead(bench.layout().sessionLog(Identifier::of(bench.session))).value();
    forEachRecord(LineReader(log), [this](const Record& record, std::string_view /*line*/) {
      if (const auto* body = record.as<LogOpened>()) header = *body;
      if (const auto* body = record.as<SessionStarted>()) start = *body;
      if (const auto* body = record.as<ToolRequested>()) request = *body;
      if (const auto* body = record.as<ToolCalled>()) outcome = *body;
    });
  }

  LogOpened header;
  SessionStarted start;
  ToolRequested request;
  ToolCalled outcome;
};

/// One of a machine's logs.
struct Chain {
  /// Returns the record as a batch.
  std::string add(Body body) {
    last.body = std::move(body);
    last.at = Timestamp::now();
    ++last.seq;
    const std::string line = encodeRecord(last) + "\n";
    last.prev = leafHash(std::string_view(line).substr(0, line.size() - 1));
    tree.add(*last.prev);
    text += line;
    return "#" + text.substr(0, text.find('\n') + 1) + line;
  }

  Record last{.log = Identifier::of(randomHex(12)), .tenant = tenant()};
  MerkleTree tree;
  std::string text;
};

/// What the server must hold of a machine in the end.
struct Expected {
  std::optional<Machine> machine;
  std::map<std::string, Hash> logs;
  Count cosignedSize = 0;
  Identifier session;
};

/// Writes a machine's past into the server's folder, and scripts what it does while the benchmark runs.
class SimulatedMachine {
 public:
  SimulatedMachine(const Layout& server, const Specimen& specimen, int number)
      : specimen_(specimen),
        random_(number),
        key_{.tenant = tenant(), .actor = Identifier::of(developer(number))},
        target_{.name = "ingest", .url = kSite + "/api/ingest", .key = key_.mint()},
        machine_{Machine::layoutIn(server, tenant(), ledger_.last.log), tenant(), ledger_.last.log, key_.id,
                 key_.actor},
        signer_(SigningKey::generate(originOf(machine_.id))) {
    IngestKeys(server).save(key_);
    machine_.save();
  }

  /// With one short turn, cosigned. Returns what the server's ledger says of it.
  std::vector<Body> enrol(const SigningKey& witness) {
    ledger_.add(specimen_.header);
    ledger_.add(SignerAdopted{*key_.actor, signer_.verifier().key});
    openSession();
    for (int record = 0; record < 2 * kEarlierCalls; ++record) addToCall(record);
    sessions_.back().add(TurnEnded{});
    seal();
    Note note = checkpoint().note;
    note.add(note.signatureBy(witness));
    replaceFile(machine_.layout.checkpoint(), note.text(), Durability::Unsynced);
    for (const char* name : {"/first-seen", "/seen", "/asked-for-orders"})
      replaceFile(machine_.layout.root() + name, Timestamp::now().text() + "\n", Durability::Unsynced);
    cosigned_ = ledger_.tree.size();
    const Identifier by = Identifier::of("operator");
    return {key_.description(), ServerOperated{ServerAct::KeyAdded, by, key_.id, {}, {}, tenant()},
            descriptionOf(machine_),
            ServerOperated{ServerAct::MachineAdmitted, by, key_.id, machine_.id, {}, tenant()},
            cosignedInFolder(machine_)};
  }

  /// Its turn starts at any time in the team's cycle, so it may be under way or over when the clock starts.
  /// `before` connects it, if its sender would be connected by then.
  void script(double seconds, const std::string& serverHead, Script& before, Script& during) {
    double at = seconds - std::uniform_real_distribution(0.0, kSecondsBetweenTurns)(random_);
    std::vector<double> times;
    while (std::ssize(times) <= 2 * kCallsATurn) {
      times.push_back(at);
      const double mean = times.size() % 2 == 1 ? kSecondsInACall : kSecondsBetweenCalls;
      at += std::exponential_distribution(1 / mean)(random_);
    }
    const int past = static_cast<int>(std::ranges::lower_bound(times, 0) - times.begin());
    for (int record = 0; record < past && times.back() >= 0; ++record) addToCall(record);
    forEachLog(
        [](const std::string& path, const Chain& log) { replaceFile(path, log.text, Durability::Unsynced); });

    const double idleUntil = past > 0 ? times[past - 1] + kSenderStays : 0;
    if (idleUntil > 0) before.push_back({"", post("/latest-checkpoint", "")});
    if (idleUntil > 0 && (past == std::ssize(times) || times[past] > idleUntil))
      during.push_back({.due = idleUntil});

    const Count held = records();
    for (int record = past; record < std::ssize(times) && times[record] < seconds; ++record) {
      const bool connected = during.empty() ? !before.empty() : !during.back().bytes.empty();
      const char* kind = connected ? "a record" : "a record, with the handshake";
      if (record == 0 && random_() % kTurnsASession == 0) {
        during.push_back({"a new session", deliver(openSession() + addToCall(record)), times[record]});
      } else if (record < 2 * kCallsATurn) {
        during.push_back({kind, deliver(addToCall(record)), times[record]});
      } else {
        during.push_back({kind, deliver(sessions_.back().add(TurnEnded{})), times[record]});
        endTurn(serverHead, during);
      }
      const double leaves = times[record] + kSenderStays;
      if (record == 2 * kCallsATurn || times[record + 1] > leaves) during.push_back({.due = leaves});
    }
    if (!during.empty() && during.back().due >= seconds) during.pop_back();
    sent = records() - held;
  }

  Expected expected() const {
    Expected all{machine_, {}, cosigned_, *sessions_.front().last.session};
    forEachLog([&all](const std::string& path, const Chain& log) { all.logs[path] = sha256(log.text); });
    return all;
  }

  Count sent = 0;

 private:
  void forEachLog(const std::function<void(const std::string& path, const Chain&)>& visit) const {
    visit(machine_.layout.ledger(), ledger_);
    for (const Chain& log : sessions_)
      visit(replicaLogPath(machine_.layout, log.last.log, *log.last.session), log);
  }

  Count records() const {
    Count all = 0;
    forEachLog([&all](const std::string& /*path*/, const Chain& log) { all += log.last.seq; });
    return all;
  }

  std::string openSession() {
    Chain& log = sessions_.emplace_back();
    log.last.session = Identifier::of(randomHex(18));
    std::string batch = log.add(specimen_.header);
    batch += log.add(specimen_.start);
    return batch + ledger_.add(SessionListed{log.last.log, *log.last.session});
  }

  std::string addToCall(int record) {
    const auto add = [this](auto body) {
      body.toolCallId = Identifier::of(toolCallId(calls_));
      return sessions_.back().add(std::move(body));
    };
    if (record % 2 == 1) return add(specimen_.outcome);
    ++calls_;
    return add(specimen_.request);
  }

  std::string seal() {
    const Record& last = sessions_.back().last;
    return ledger_.add(SessionSealed{*last.prev, last.seq, last.log, *last.session});
  }

  Checkpoint checkpoint() const {
    return Checkpoint::sign({ledger_.tree.size(), ledger_.tree.root(ledger_.tree.size())}, signer_);
  }

  /// As the sender does it.
  void endTurn(const std::string& serverHead, Script& script) {
    script.push_back({"a seal", deliver(seal())});
    const CosignRequest request{cosigned_, ledger_.tree.consistencyProof(cosigned_, ledger_.tree.size()),
                                checkpoint()};
    cosigned_ = ledger_.tree.size();
    script.push_back({"a cosignature", post("/add-checkpoint", request.text())});
    script.push_back(
        {"orders", post(kOrdersPath, OrdersQuestion{machine_.id, Identifier::of(randomHex(16))}.text())});
    script.push_back(
        {"the server's head", post(kHoldingsPath, holdingsQuestion({}),
                                   {std::string(kStoreHeader) + ": " + machine_.id.text(),
                                    std::string(kServerHeadHeader) + ": " + toBase64(serverHead)})});
  }

  std::string deliver(const std::string& batch) const {
    return wireForm(protocolOf(target_).encode(target_, batch, {Delivery::Live, machine_.id}));
  }

  std::string post(std::string_view route, std::string body, std::vector<std::string> headers = {}) const {
    headers.push_back("Authorization: Bearer " + target_.key);
    return wireForm({kSite + std::string(route), std::move(headers), std::move(body)});
  }

  const Specimen& specimen_;
  std::mt19937 random_;
  Chain ledger_;
  std::vector<Chain> sessions_;
  IngestKey key_;
  TargetSettings target_;
  Machine machine_;
  SigningKey signer_;
  Count cosigned_ = 0;
  int calls_ = 0;
};

struct Team {
  Team(const Workbench& folder, const Specimen& specimen, double seconds) {
    Settings settings;
    settings.dir = folder.layout().root();
    settings.actorId = "operator";
    const Store store(settings);
    const SigningKey witness = witnessKeyOf(store);
    ServerLedger ledger(store);
    const std::string head = signServerHead(ledger, witness);

    std::atomic<int> next = 0;
    const auto work = [&] {
      std::vector<Body> records;
      for (int number = next++; number < kMachines; number = next++) {
        SimulatedMachine machine(store.layout(), specimen, number);
        std::ranges::move(machine.enrol(witness), std::back_inserter(records));
        machine.script(seconds, head, before[number], during[number]);
        expected[number] = machine.expected();
        sent += machine.sent;
      }
      return records;
    };
    // Many, so that the disk takes their syncs together.
    std::vector<std::future<std::vector<Body>>> workers;
    while (workers.size() < 32) workers.push_back(std::async(std::launch::async, work));
    for (auto& worker : workers) store.openLedger().append(worker.get(), Timestamp::now());
    ::sync();
  }

  std::vector<Script> before{kMachines};
  std::vector<Script> during{kMachines};
  std::vector<Expected> expected{kMachines};
  std::atomic<Count> sent = 0;
};

using Times = std::map<std::string, std::vector<double>>;

/// Runs `tacet … --server`, a second after its last answer.
class Reader {
 public:
  Reader(const Workbench& desk, std::string url, std::string key, const Team& team)
      : desk_(desk), url_(std::move(url)), key_(std::move(key)), team_(team) {}

  void askNext(int round, Times& times) const {
    const int number = round * 7919 % kMachines;
    const std::string session = team_.expected[number].session.text();
    switch (round % 4) {
      case 0:
        return ask("sessions --limit 20", {"sessions", "--limit", "20"}, "developer-", times);
      case 1:
        return ask("show", {"show", session}, session, times);
      case 2:
        return ask("sessions --actor", {"sessions", "--actor", developer(number)}, session, times);
      default:
        return ask("findings", {"findings"}, "[", times);
    }
  }

 private:
  void ask(const std::string& kind, std::vector<std::string> question, const std::string& wanted,
           Times& times) const {
    question.insert(question.end(), {"--json", "--server", url_});
    Command command = desk_.tacet(std::move(question));
    command.variables["TACET_READ_KEY"] = key_;
    command.folder = desk_.root;
    const Execution answer = execute(command);
    require(answer.out.find(wanted) != std::string::npos, kind + " to name " + wanted);
    times["a reader's " + kind].push_back(answer.milliseconds);
  }

  const Workbench& desk_;
  std::string url_;
  std::string key_;
  const Team& team_;
};

void printTimes(Times times) {
  std::printf("  %-34s %8s %9s %9s %9s %9s\n", "milliseconds for", "count", "median", "p90", "p99", "most");
  for (auto& [kind, all] : times) {
    std::ranges::sort(all);
    std::printf("  %-34s %8zu %9.1f %9.1f %9.1f %9.1f\n", kind.c_str(), all.size(), percentile(all, 0.5),
                percentile(all, 0.9), percentile(all, 0.99), all.back());
  }
}

void requireNothingLost(const Workbench& folder, const Team& team) {
  for (const Expected& one : team.expected) {
    for (const auto& [path, hash] : one.logs)
      require(sha256(readFile(path).value_or("")) == hash, path + " as it was sent");
    require(cosignedInFolder(*one.machine).size == one.cosignedSize, "each machine's last checkpoint");
  }
  printFigure("`verify`, which passes", execute(folder.tacet({"verify"})).milliseconds / 1000, "s");
}

void measure(double seconds) {
  const Workbench desk;
  const Workbench folder;
  const Team team(folder, Specimen(desk), seconds);
  const auto launched = std::chrono::steady_clock::now();
  const RunningServer server(folder);
  printHeading(std::to_string(kMachines) + " machines");
  printFigure("starting the server",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - launched).count(), "s");
  const Execution added =
      execute(folder.tacet({"serve", "key", "add", "--read", "--tenant", "acme", "--json"}));
  printFigure("`serve key add`", added.milliseconds / 1000, "s");
  const Reader reader(desk, server.url, std::string(JsonDocument(added.out)["key"].text()), team);
  Times first;
  reader.askNext(0, first);
  printFigure("the first question, which waits for the index", first.begin()->second.front() / 1000, "s");
  constexpr int kFloorAppends = 500;
  const double floor = syncedAppendSeconds(folder, kFloorAppends, 500) * 1000 / kFloorAppends;

  printHeading("Their peak, for " + std::to_string(static_cast<int>(seconds)) + " s");
  LoadClient client(server.url, kMachines);
  client.play(team.before);
  const double processorBefore = server.processorSeconds();
  const auto ends = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  std::atomic<int> round = 0;
  const auto read = [&] {
    Times times;
    for (; std::chrono::steady_clock::now() < ends; std::this_thread::sleep_for(std::chrono::seconds(1)))
      reader.askNext(round++, times);
    return times;
  };
  std::vector<std::future<Times>> readers;
  while (readers.size() < kReaders) readers.push_back(std::async(std::launch::async, read));
  Played played = client.play(team.during);
  const double processor = server.processorSeconds() - processorBefore;
  const double median = percentile(played.milliseconds.at("a record"), 0.5);
  for (auto& one : readers) {
    for (const auto& [kind, times] : one.get())
      std::ranges::copy(times, std::back_inserter(played.milliseconds[kind]));
  }

  const auto sent = static_cast<double>(team.sent);
  printFigure("offered", sent / seconds, "records/s");
  printFigure("stored durably", sent / played.seconds, "records/s");
  printFigure("stored / offered", seconds / played.seconds, "x", atLeast(0.98));
  printFigure("a record's median / one synced append", median / floor, "x");
  printFigure("handshakes", played.handshakes / played.seconds, "a second");
  printFigure("connections at once", played.mostConnections, "");
  printFigure("the server's processor time", processor / played.seconds, "cores");
  printFigure("resident", server.peakMegabytes(), "MB");
  printTimes(std::move(played.milliseconds));
  requireNothingLost(folder, team);
}

}  // namespace
}  // namespace tacet::bench

int main() {
  using namespace tacet;
  return bench::runBenchmark(
      [] { bench::measure(60 * std::stod(processVariable("BENCH_SCALE").value_or("1"))); });
}
