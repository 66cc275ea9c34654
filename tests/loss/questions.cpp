#include "tests/loss/questions.h"

#include <httplib.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "config/joining.h"
#include "config/text.h"

namespace tacet::test {
namespace {

constexpr const char* kWarning = "Evidence is missing";

using Rows = std::multiset<std::string>;

/// These members of each item, as one text.
Rows rowsOf(Json items, std::initializer_list<std::string_view> members) {
  Rows rows;
  for (const Json item : items.items()) {
    std::string row;
    for (const std::string_view member : members) {
      row += row.empty() ? "" : " ";
      row += item[member].string() ? std::string(item[member].text()) : item[member].canonical();
    }
    rows.insert(row);
  }
  return rows;
}

/// Each session with its person.
Rows sessionsOf(const std::vector<Turn>& turns) {
  Rows rows;
  for (const Turn& turn : turns) {
    if (!rows.contains(turn.session + " " + turn.person)) rows.insert(turn.session + " " + turn.person);
  }
  return rows;
}

/// A session whose log was lost gets a second one when it goes on, so its rows are added up.
bool listsSessions(Json sessions, const std::vector<Turn>& turns) {
  using Counts = std::array<Count, 3>;
  std::map<std::string, Counts> listed;
  std::map<std::string, Counts> expected;
  for (const Json row : sessions.items()) {
    auto& [prompts, calls, errors] =
        listed[std::string(row["sessionId"].text()) + " " + std::string(row["actorId"].text())];
    prompts += row["prompts"].integer().value_or(0);
    calls += row["toolCalls"].integer().value_or(0);
    errors += row["errors"].integer().value_or(0);
  }
  for (const Turn& turn : turns) {
    auto& [prompts, calls, errors] = expected[turn.session + " " + turn.person];
    ++prompts;
    ++calls;
  }
  return listed == expected;
}

bool listsChangesOfSharedFile(Json changes, const std::vector<Turn>& turns) {
  Rows expected;
  for (const Turn& turn : turns) {
    if (turn.repository == "app" && turn.file == kSharedFile)
      expected.insert(turn.session + " " + turn.person + " " + turn.call + " false");
  }
  return rowsOf(changes, {"sessionId", "actorId", "toolCallId", "inDoubt"}) == expected;
}

bool showsSession(Json shown, const std::string& session, const std::vector<Turn>& turns) {
  Rows calls;
  Rows changes;
  for (const Turn& turn : turns) {
    if (turn.session != session) continue;
    if (shown["actorId"].text() != turn.person) return false;
    calls.insert(turn.call + " succeeded");
    changes.insert(turn.call);
  }
  return shown["prompts"].integer().value_or(0) == std::ssize(calls) &&
         rowsOf(shown["toolCalls"], {"id", "status"}) == calls &&
         rowsOf(shown["fileChanges"], {"toolCallId"}) == changes;
}

bool sumsUp(Json stats, const std::vector<Turn>& turns) {
  const Count count = std::ssize(turns);
  return stats["sessions"].integer() == std::ssize(sessionsOf(turns)) && stats["turns"].integer() == count &&
         stats["toolCalls"].integer() == count && stats["errors"].integer() == 0 &&
         stats["tokens"]["output"].integer().value_or(0) == count * kOutputTokensPerTurn;
}

/// How an answer in JSON says that it may be incomplete.
bool marksAsIncomplete(Json answer) {
  return answer["complete"].boolean() == false || answer["ok"].boolean() == false ||
         answer["recordsLeftOut"].integer() > 0 || !answer["missing"].items().empty() ||
         !answer["gaps"].items().empty();
}

/// The signing key, or the witness's, which only a later seal or cosignature would miss.
bool keepsKeys(const Team& team, const std::string& place) {
  return std::ranges::all_of(Strings{"/keys/signing.key", "/keys/witness.key"}, [&](const std::string& key) {
    const auto before = readFile(team.healthy() + "/" + place + "/store" + key);
    return !before || trimmed(*before) == trimmed(readFile(team.store(place) + key).value_or(""));
  });
}

}  // namespace

Questions::Questions(const Team& team, Oracle& oracle, std::string place, std::mt19937& random)
    : team_(team), oracle_(oracle), place_(std::move(place)) {
  const std::string person = place_ == kServer ? oneOf(Strings{"ann", "bob", "eve", "ci"}, random) : place_;
  filter_ = oneOf(
      std::vector<Strings>{{}, {"--since", team.cutOff()}, {"--actor", person}, {"--project", "."}}, random);
}

Questions::Turns Questions::turnsIn(const Truth& truth) const {
  Turns turns = truth.turns;
  std::erase_if(turns, [this](const Turn& turn) { return place_ != kServer && turn.person != place_; });
  return turns;
}

Questions::Turns Questions::chosenIn(const Truth& truth) const {
  Turns turns = turnsIn(truth);
  std::erase_if(turns, [this](const Turn& turn) {
    return !filter_.empty() && ((filter_[0] == "--actor" && turn.person != filter_[1]) ||
                                (filter_[0] == "--since" && turn.pruned) ||
                                (filter_[0] == "--project" && turn.repository != "app"));
  });
  return turns;
}

Lines Questions::recordsOf(const Turns& turns, const Truth& truth) {
  Lines records;
  for (const Turn& turn : turns) {
    for (const std::string& line : truth.lines.at(turn.person)) {
      if (contains(line, R"("session":")" + turn.session + '"')) records.insert(line);
    }
  }
  return records;
}

bool Questions::vouchedFor(const Truth& truth) const {
  return place_ == kServer ? oracle_.serverIsWhole(truth) : oracle_.isWhole(place_, truth);
}

Strings Questions::filtered(const std::string& command) const {
  Strings arguments = filter_;
  arguments.insert(arguments.begin(), command);
  return arguments;
}

Reply Questions::ask(Strings arguments, const JsonClaim& claim, std::string_view input) const {
  const std::string question = joined(arguments, " ");
  arguments.emplace_back("--json");
  const RunResult result = team_.tacet(place_, arguments, input);
  const auto answer = JsonDocument::tryParse(result.out);
  return {place_, question, result, result.status != 0 || !result.err.empty(),
          [answer, claim](const Truth& truth) { return claim(answer ? answer->root() : Json(), truth); }};
}

void Questions::check(const Strings& arguments, const JsonClaim& claim) {
  Reply reply = ask(arguments, claim);
  reply.doubts = reply.result.status != 0;
  oracle_.judge(reply);
}

void Questions::flush() {
  const RunResult result = team_.flush(place_);
  oracle_.noteReport(place_, result.status != 0);
  oracle_.judge({place_, "flush", result, result.status != 0,
                 [this](const Truth& truth) { return oracle_.serverHolds(place_, truth); }});
}

void Questions::verifyOnline() {
  check({"verify", "--online", "--require", "witnessed"},
        [this](Json, const Truth& truth) { return vouchedFor(truth) && oracle_.serverHolds(place_, truth); });
}

void Questions::doctor() {
  Reply reply = ask({"doctor"}, [this](Json, const Truth& truth) {
    // On a server it leaves the machines to `fleet`, and says so.
    return oracle_.isWhole(place_, truth) && keepsKeys(team_, place_) &&
           (place_ == kServer || oracle_.serverHolds(place_, truth));
  });
  reply.doubts = reply.doubts || contains(reply.result.out, R"("status":"warning")");
  oracle_.judge(reply);
}

void Questions::verify() {
  check({"verify"}, [this](Json verdict, const Truth& truth) {
    const auto opensLog = [](const std::string& line) { return contains(line, R"("prev":null)"); };
    return vouchedFor(truth) &&
           verdict["sessions"].integer() == std::ranges::count_if(recordsOf(turnsIn(truth), truth), opensLog);
  });
}

void Questions::fleet() {
  check({"fleet", "--check"}, [this](Json fleet, const Truth& truth) {
    Rows retired;
    for (const Json machine : fleet["machines"].items()) {
      if (machine["retiredAt"].given()) retired.emplace(machine["actorId"].text());
    }
    return vouchedFor(truth) && retired == Rows{"eve"} && !team_.takesKeyOf("eve") &&
           rowsOf(fleet["machines"], {"actorId", "ephemeral"}) ==
               Rows{"ann false", "bob false", "ci true", "eve false"};
  });
}

void Questions::exportAndVerify() {
  const std::string bundle = team_.scratch("bundle");
  std::filesystem::remove(bundle);
  Reply reply = ask({"export", "--all", "-o", bundle}, [this, bundle](Json, const Truth& truth) {
    const std::string text = readFile(bundle).value_or("");
    Lines exported;
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with(R"({"action")")) exported.emplace(line);
    }
    return exported == recordsOf(turnsIn(truth), truth);
  });
  if (!reply.doubts) {
    reply.result = team_.tacet(place_, {"verify", bundle, "--witness", team_.witness()});
    reply.doubts = reply.result.status != 0;
  }
  reply.question = "export, then verify";
  oracle_.judge(reply);
}

void Questions::report() {
  const std::string page = team_.scratch("report.html");
  std::filesystem::remove(page);
  oracle_.judge(ask({"report", "-o", page}, [this, page](Json report, const Truth& truth) {
    const std::string text = readFile(page).value_or("");
    const Turns turns = turnsIn(truth);
    return vouchedFor(truth) && report["sessions"].integer() == std::ssize(sessionsOf(turns)) &&
           std::ranges::all_of(turns, [&text](const Turn& turn) { return contains(text, turn.session); });
  }));
}

void Questions::sessions() {
  oracle_.judge(ask(filtered("sessions"), [this](Json sessions, const Truth& truth) {
    return listsSessions(sessions, chosenIn(truth));
  }));
}

void Questions::events() {
  oracle_.judge(ask(filtered("events"), [this](Json events, const Truth& truth) {
    const Lines records = recordsOf(chosenIn(truth), truth);
    const Rows people = sessionsOf(chosenIn(truth));
    const Rows named = rowsOf(events, {"sessionId", "actorId"});
    return rowsOf(events, {"record"}) == Rows(records.begin(), records.end()) &&
           std::ranges::all_of(named, [&people](const std::string& row) { return people.contains(row); });
  }));
}

void Questions::stats() {
  oracle_.judge(ask(filtered("stats"),
                    [this](Json stats, const Truth& truth) { return sumsUp(stats, chosenIn(truth)); }));
}

void Questions::usage() {
  oracle_.judge(ask({"usage", "--by", "actor"}, [this](Json usage, const Truth& truth) {
    std::map<std::string, Count> tokens;
    for (const Turn& turn : turnsIn(truth)) tokens[turn.person] += kOutputTokensPerTurn;
    Rows expected;
    for (const auto& [person, output] : tokens) expected.insert(person + " " + std::to_string(output));
    return rowsOf(usage["rows"], {"key", "output"}) == expected;
  }));
}

void Questions::who() {
  oracle_.judge(ask({"who", kSharedFile}, [this](Json changes, const Truth& truth) {
    return listsChangesOfSharedFile(changes, turnsIn(truth));
  }));
}

void Questions::coverage() {
  const auto isRight = [this](Json file, const Truth& truth) {
    const Turns turns = turnsIn(truth);
    const auto turn = std::ranges::find(turns, file["path"].text(), &Turn::file);
    if (turn == turns.end()) return file["status"].text() == "none";
    return file["status"].text() == "exact" && file["sessionId"].text() == turn->session &&
           file["actorId"].text() == turn->person;
  };
  Reply reply = ask({"coverage", "base..HEAD"}, [isRight](Json coverage, const Truth& truth) {
    const std::vector<Json> files = coverage["files"].items();
    return rowsOf(coverage["files"], {"path"}).contains(kHandWrittenFile) &&
           std::ranges::all_of(files, [&](Json file) { return isRight(file, truth); });
  });
  oracle_.judge(reply);

  // Whatever it warns of, an agent's file never reads as "no agent evidence".
  const auto answer = JsonDocument::tryParse(reply.result.out);
  if (!reply.doubts || !answer) return;
  oracle_.judge(
      {place_, "coverage, its files with no evidence", reply.result, false, [&](const Truth& truth) {
         return std::ranges::all_of((*answer)["files"].items(), [&](Json file) {
           return file["status"].text() != "none" || isRight(file, truth);
         });
       }});
}

void Questions::holds() {
  oracle_.judge(ask({"hold", "list"}, [this](Json holds, const Truth& truth) {
    const auto placed = std::ranges::count_if(truth.lines.at(place_), [](const std::string& line) {
      return contains(line, R"("action":"ledger.hold.placed")");
    });
    std::string hold = place_ == kServer ? "null bob case 12" : "ann-1 null case 12";
    if (place_ == "bob") hold = "null null on the order of the team's server";
    return rowsOf(holds, {"sessionId", "subjectId", "reason"}) == (placed > 0 ? Rows{hold} : Rows{});
  }));
}

void Questions::keys() {
  oracle_.judge(ask({"serve", "key", "list"}, [this](Json keys, const Truth&) {
    // A revocation that only the key's file shows does keep its holder out.
    const auto revoked = [this](Json key) {
      const std::string person(key["actorId"].text());
      return key["revokedAt"].given() ? !team_.takesKeyOf(person) : person != "eve";
    };
    return rowsOf(keys, {"actorId", "tenantId", "ephemeral"}) ==
               Rows{"ann acme false", "bob acme false", "ci acme true", "eve acme false"} &&
           std::ranges::all_of(keys.items(), revoked);
  }));
}

void Questions::judgeAboutSession(Reply reply, const std::string& session) {
  if (reply.result.err == team_.denialOf(session)) reply.doubts = false;
  const auto answer = JsonDocument::tryParse(reply.result.out);
  if (answer && marksAsIncomplete(answer->root())) reply.doubts = true;
  oracle_.judge(reply);
}

void Questions::show(const std::string& session) {
  judgeAboutSession(ask({"show", session},
                        [this, session](Json shown, const Truth& truth) {
                          return showsSession(shown, session, turnsIn(truth));
                        }),
                    session);
}

void Questions::prove(const std::string& session) {
  const Turn turn = *std::ranges::find(team_.truth().turns, session, &Turn::session);
  Count seq = std::numeric_limits<Count>::max();
  for (const std::string& line : recordsOf({turn}, team_.truth())) {
    const JsonDocument record(line);
    if (record["action"].text() == "agent.prompt.recorded") seq = std::min(seq, *record["seq"].integer());
  }
  Reply reply = ask(
      {"prove", session, std::to_string(seq), "prompt"},
      [session](Json proof, const Truth& truth) {
        return proof["match"].boolean() == true ||
               std::ranges::count(truth.turns, session, &Turn::session) == 0;
      },
      turn.prompt());
  // "NO MATCH" denies the prompt, whatever the exit status.
  if (contains(reply.result.out, R"("match":false)")) reply.doubts = false;
  judgeAboutSession(reply, session);
}

void Questions::mcp(const std::string& session) {
  const std::vector<std::tuple<std::string, std::string, JsonClaim>> calls{
      {"list_sessions", "{}",
       [this](Json a, const Truth& t) { return listsSessions(a["sessions"], turnsIn(t)); }},
      {"stats", "{}", [this](Json a, const Truth& t) { return sumsUp(a, turnsIn(t)); }},
      {"verify", "{}", [this](Json, const Truth& t) { return vouchedFor(t); }},
      {"who_changed", R"({"path":")" + kSharedFile + "\"}",
       [this](Json a, const Truth& t) { return listsChangesOfSharedFile(a["changes"], turnsIn(t)); }},
      {"get_session", R"({"sessionId":")" + session + "\"}",
       [&](Json a, const Truth& t) { return showsSession(a, session, turnsIn(t)); }}};
  std::string input;
  for (const auto& [tool, arguments, claim] : calls) {
    input += R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":")" + tool +
             R"(","arguments":)" + arguments + "}}\n";
  }
  // A model sees no stderr.
  const RunResult result = team_.tacet(place_, {"mcp"}, input);
  const auto lines = split(result.out, '\n');
  if (lines.size() != calls.size())
    return oracle_.judge({place_, "mcp", result, result.status != 0, [](const Truth&) { return false; }});
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const JsonDocument reply{std::string(lines[i])};
    const std::string text(reply["result"]["content"].at(0)["text"].text());
    const auto answer = JsonDocument::tryParse(text);
    oracle_.judge({place_,
                   "mcp " + std::get<0>(calls[i]),
                   {result.status, text},
                   !answer || marksAsIncomplete(answer->root()),
                   [&](const Truth& truth) { return std::get<2>(calls[i])(answer->root(), truth); }});
  }
}

void Questions::pages() {
  std::optional<Process> ui;
  const auto announced = team_.listen(ui, place_, "ui");
  if (!announced) return oracle_.judge({place_, "ui", ui->wait(), true});
  const std::string url((*announced)["url"].text());
  httplib::Client client(url.substr(0, url.find("/?")));
  client.set_bearer_token_auth(std::string((*announced)["token"].text()));
  client.set_read_timeout(std::chrono::minutes(1));
  const auto judge = [&](const std::string& question, const httplib::Result& response, std::string_view doubt,
                         const std::function<bool(const std::string&, const Truth&)>& claim) {
    if (!response) return oracle_.judge({place_, question, {.status = 3}});
    oracle_.judge({place_,
                   question,
                   {0, response->body},
                   response->status != 200 || contains(response->body, doubt),
                   [&](const Truth& truth) { return claim(response->body, truth); }});
  };

  judge("page /sessions", client.Get("/sessions"), kWarning,
        [this](const std::string& page, const Truth& truth) {
          const Turns turns = turnsIn(truth);
          return contains(page, ">" + std::to_string(sessionsOf(turns).size()) + " session") &&
                 std::ranges::all_of(turns,
                                     [&page](const Turn& turn) { return contains(page, turn.session); });
        });
  const auto verdict = client.Get("/verdict");
  judge("page /verdict", verdict,
        verdict && contains(verdict->body, R"(class="verdict good")") ? kWarning : "",
        [this](const std::string&, const Truth& truth) { return vouchedFor(truth); });
  const auto response =
      client.Post("/graphql", R"({"query":"{ sessions { id actorId } }"})", "application/json");
  judge("graphql", response, response && contains(response->body, R"("errors":)") ? "" : R"("warnings":[")",
        [this](const std::string& body, const Truth& truth) {
          return rowsOf(JsonDocument(body)["data"]["sessions"], {"id", "actorId"}) ==
                 sessionsOf(turnsIn(truth));
        });
}

}  // namespace tacet::test
