// Loki refuses an entry that is an hour behind its stream or a week old, which is just what a backlog is. So
// a replayed entry is stamped with the time of sending, and the record's own time is in its line.

#include <map>

#include "config/joining.h"
#include "spool/send/columns.h"
#include "spool/send/protocol.h"

namespace tacet {
namespace {

constexpr int kIngestionBlocked = 260;

HttpRequest encodeLoki(const TargetSettings& settings, std::string_view batch,
                       const EncodingContext& context) {
  std::map<std::string, JsonWriter> streams;
  const std::int64_t now = Timestamp::now().ms;
  std::int64_t order = 0;
  forEachBatched(batch, [&](const BatchedRecord& batched) {
    JsonWriter& values =
        streams[(batched.from != nullptr ? batched.from->tenant : batched.record.tenant).text()];
    // On a server, even what has only just arrived may be a machine's backlog.
    const bool recent = context.delivery == Delivery::Live && std::abs(now - batched.record.at.ms) < 120'000;
    values.array([&] {
      values.value(std::to_string((recent ? batched.record.at.ms : now) * 1'000'000 + order++));
      values.value(batched.line);
      values.object([&] {
        for (const Column& column : columnsOf(batched)) {
          const auto* text = std::get_if<std::string>(&column.value);
          if (column.name == "tenant") continue;
          values.field(column.name, text != nullptr ? *text : std::to_string(std::get<Count>(column.value)));
        }
      });
    });
  });
  JsonWriter out;
  out.object([&] {
    out.key("streams").objects(streams, [&out](const auto& stream) {
      out.key("stream").object([&] { out.field("service_name", "tacet").field("tenant", stream.first); });
      out.key("values").array([&] { out.raw(stream.second.text()); });
    });
  });
  HttpRequest request = jsonRequest(settings, out.take());
  if (!settings.organization.empty()) request.headers.push_back("X-Scope-OrgID: " + settings.organization);
  return request;
}

Answer judgeLoki(const HttpResponse& response) {
  if (response.status == kIngestionBlocked)
    return {Disposition::Pause, response.status, Identifier::of("ingestion_blocked")};
  if (response.successful()) return {Disposition::Delivered, response.status};
  if (response.wrongSetUp()) return {Disposition::Pause, response.status};
  return {response.passing() ? Disposition::Retry : Disposition::Reject, response.status};
}

std::string deletionInLoki(const TargetSettings& /*settings*/, const std::string& tenant,
                           const std::set<Identifier>& logs) {
  return R"(Loki: POST /loki/api/v1/delete with a start and the query {service_name="tacet")" +
         (tenant.empty() ? "" : R"(, tenant=")" + tenant + "\"") + R"(} | log=")" +
         joined(logs, R"(" or log=")", &Identifier::text) + "\"";
}

}  // namespace

Protocol lokiProtocol() {
  return {encodeLoki, judgeLoki, deletionInLoki, {1000, 512 << 10}};
}

}  // namespace tacet
