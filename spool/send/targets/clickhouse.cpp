// `INSERT ... FORMAT JSONEachRow` into the table of config/examples/clickhouse/schema.sql. A retry sends the
// same rows, which that table folds together.

#include <algorithm>

#include "config/joining.h"
#include "config/text.h"
#include "spool/send/columns.h"
#include "spool/send/protocol.h"

namespace tacet {
namespace {

constexpr auto kColumns = nameList(
    "tenant", "log", "seq", "action", "session", "machine", "actor", "runtime", "environment", "source",
    "reason", "event", "name", "model", "agent_id", "tool", "tool_call_id", "category", "status", "risk",
    "duration_ms", "exit_code", "task_id", "capability_kind", "capability_name", "capability_server", "lost",
    "files_count", "commit", "response_id", "counts_input", "counts_cache_write", "counts_cache_read",
    "counts_output", "context_depth", "cost_micro_usd", "inherited", "peak_depth", "recovered_by");

/// What answers.sql copies from each record, in the same database.
constexpr auto kDerivedTables = nameList("steps", "beginnings", "paths", "readings", "reasons");

// ClickHouse's own exception codes, since it answers 500 for faults of every kind.
/// No such column, setting, table or database; read-only; a bad login; no permission; a setting that is
/// pinned.
constexpr std::array kSetUpFaults{16, 47, 60, 81, 115, 164, 192, 193, 194, 195, 291, 452, 497, 516};
/// The rows cannot be parsed or converted.
constexpr std::array kDataFaults{6, 26, 27, 38, 41, 53, 70, 72, 117};

std::optional<Count> exceptionIn(const HttpResponse& response) {
  constexpr std::string_view kMark = "Code: ";
  const auto at = response.body.find(kMark);
  if (at == std::string::npos) return std::nullopt;
  const std::string_view digits = std::string_view(response.body).substr(at + kMark.size());
  return parseInteger(digits.substr(0, digits.find_first_not_of("0123456789")));
}

/// A server that lacks this setting has no asynchronous inserts either.
bool lacksTheWait(const HttpResponse& response) {
  constexpr Count kUnknownSetting = 115;
  return exceptionIn(response) == kUnknownSetting && contains(response.body, "wait_for_async_insert");
}

HttpRequest encodeClickHouse(const TargetSettings& settings, std::string_view batch,
                             const EncodingContext& /*context*/) {
  std::string body = "INSERT INTO " + settings.table + " (at_ms, record";
  for (const std::string_view name : kColumns) body.append(", ").append(name);
  body += ") FORMAT JSONEachRow\n";
  forEachBatched(batch, [&body](const BatchedRecord& batched) {
    JsonWriter row;
    row.object([&] {
      row.field("at_ms", batched.record.occurredAt().ms).field("record", batched.line);
      for (const Column& column : columnsOf(batched)) {
        if (std::ranges::find(kColumns, column.name) == kColumns.end()) continue;
        std::visit([&](const auto& value) { row.field(column.name, value); }, column.value);
      }
    });
    body.append(row.text()).push_back('\n');
  });
  // Otherwise a Distributed table answers before a shard has the rows.
  HttpRequest request{settings.url + (contains(settings.url, "?") ? "&" : "?") + "insert_distributed_sync=1",
                      {"Content-Type: text/plain; charset=utf-8"},
                      std::move(body)};
  if (!settings.user.empty()) request.headers.push_back("X-ClickHouse-User: " + settings.user);
  if (!settings.key.empty()) request.headers.push_back("X-ClickHouse-Key: " + settings.key);
  return request;
}

Answer judgeClickHouse(const HttpResponse& response) {
  const auto exception = exceptionIn(response);
  const auto among = [&exception](const auto& codes) {
    return std::ranges::find(codes, exception) != codes.end();
  };
  Answer answer{Disposition::Reject, response.status};
  if (exception) answer.code = Identifier::of("clickhouse_" + std::to_string(*exception));
  if (response.successful() && !exception) {
    answer.disposition = Disposition::Delivered;
  } else if (among(kSetUpFaults) || response.wrongSetUp()) {
    answer.disposition = Disposition::Pause;
  } else if (!among(kDataFaults) && (response.passing() || response.successful())) {
    answer.disposition = Disposition::Retry;
  }
  return answer;
}

std::string deletionInClickHouse(const TargetSettings& settings, const std::string& tenant,
                                 const std::set<Identifier>& logs) {
  const std::string deletion = " DELETE WHERE log IN ('" + joined(logs, "', '", &Identifier::text) + "')" +
                               (tenant.empty() ? "" : " AND tenant = '" + tenant + "'") + ";";
  const std::string database = settings.table.substr(0, settings.table.find('.') + 1);
  std::string step =
      "ClickHouse (the _shard tables on each shard, if it is sharded; only the first without answers.sql): "
      "ALTER TABLE " +
      settings.table + deletion;
  for (const std::string_view table : kDerivedTables)
    step.append(" ALTER TABLE ").append(database).append(table).append(deletion);
  return step;
}

}  // namespace

Protocol clickhouseProtocol() {
  // Each insert makes a part that ClickHouse has to merge, so they should be few and large.
  Protocol protocol{encodeClickHouse, judgeClickHouse, deletionInClickHouse,
                    {5000, 2 << 20},  Merging::Always, 5000};
  // Otherwise a user's profile can have the server answer while the rows are only in its memory.
  protocol.newer = {"&wait_for_async_insert=1", lacksTheWait};
  return protocol;
}

}  // namespace tacet
