// OTLP/HTTP logs in JSON: a log record for each of ours, with its line as the body.

#include "config/joining.h"
#include "config/text.h"
#include "spool/send/columns.h"
#include "spool/send/protocol.h"
#include "store/json.h"

namespace tacet {
namespace {

constexpr int kInfo = 9;
constexpr int kWarn = 13;

void writeAttribute(JsonWriter& out, const Column& column) {
  out.field("key", column.name).key("value").object([&] {
    if (const auto* number = std::get_if<Count>(&column.value)) {
      out.field("intValue", std::to_string(*number));
    } else {
      out.field("stringValue", std::get<std::string>(column.value));
    }
  });
}

void writeLogRecord(JsonWriter& out, const BatchedRecord& batched) {
  const Record& record = batched.record;
  const bool gap = record.as<Gap>() != nullptr;
  out.field("timeUnixNano", std::to_string(record.occurredAt().ms) + "000000");
  out.field("observedTimeUnixNano", std::to_string(record.at.ms) + "000000");
  out.field("severityNumber", gap ? kWarn : kInfo).field("severityText", gap ? "WARN" : "INFO");
  out.key("body").object([&] { out.field("stringValue", batched.line); });
  std::vector<Column> attributes = columnsOf(batched);
  for (Column& column : attributes) column.name.insert(0, "tacet.");
  attributes.push_back({"log.record.uid", record.log.text() + "_" + std::to_string(record.seq)});
  out.key("attributes").objects(attributes, [&out](const Column& column) { writeAttribute(out, column); });
}

HttpRequest encodeOtlp(const TargetSettings& settings, std::string_view batch,
                       const EncodingContext& /*context*/) {
  JsonWriter records;
  forEachBatched(batch, [&records](const BatchedRecord& batched) {
    records.object([&] { writeLogRecord(records, batched); });
  });
  return jsonRequest(
      settings,
      R"({"resourceLogs":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"tacet"}}]},)"
      R"("scopeLogs":[{"scope":{"name":"tacet"},"logRecords":[)" +
          records.text() + "]}]}]}");
}

Answer judgeOtlp(const HttpResponse& response) {
  const auto status = response.status;
  if (status == 429 || (status >= 502 && status <= 504)) return {Disposition::Retry, status};
  if (response.wrongSetUp()) return {Disposition::Pause, status};
  if (!response.successful()) return {Disposition::Reject, status};
  // A partial success must not be retried and does not say which records failed, so a person has to decide.
  const auto document = JsonDocument::tryParse(response.body);
  const Json rejected = document ? (*document)["partialSuccess"]["rejectedLogRecords"] : Json();
  if (rejected.integer() > 0 || parseInteger(rejected.text()) > 0) {
    return {Disposition::Reject, status, Identifier::of("partial_success")};
  }
  return {Disposition::Delivered, status};
}

std::string deletionInOtlp(const TargetSettings& /*settings*/, const std::string& tenant,
                           const std::set<Identifier>& logs) {
  return "OTLP backend: delete the log records whose tacet.log is " +
         joined(logs, " or ", &Identifier::text) +
         (tenant.empty() ? "" : ", and whose tacet.tenant is " + tenant);
}

}  // namespace

Protocol otlpProtocol() {
  return {encodeOtlp, judgeOtlp, deletionInOtlp, {1000, 512 << 10}};
}

}  // namespace tacet
