#include "ops/custody/export/csv.h"

#include <algorithm>

#include "config/joining.h"
#include "config/text.h"
#include "store/enum_names.h"
#include "store/json.h"
#include "store/session_records.h"

namespace tacet {
namespace {

constexpr auto kOfRecord = nameList("session", "seq", "at", "action");
constexpr auto kOfData =
    nameList("tool", "toolCallId", "category", "status", "risk", "exitCode", "durationMs", "commit");

bool wouldBeConverted(std::string_view text) {
  constexpr auto kWords = nameList("true", "false");
  constexpr auto kMonths =
      nameList("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
  if (text.empty()) return false;
  if (contains("=+-@\t\r\n ", text.substr(0, 1))) return true;
  const std::string lower = lowercased(text);
  if (std::ranges::count(kWords, lower) > 0) return true;

  // Digits and punctuation around at most one word: an exponent, a month, or the half of a day.
  constexpr std::string_view kNumeric = "0123456789.,:/%- ";
  const auto first = lower.find_first_not_of(kNumeric);
  if (first == std::string::npos) return true;
  const std::string word = lower.substr(first, lower.find_last_not_of(kNumeric) - first + 1);
  if (word.size() == lower.size() || lower.find_first_of(kNumeric, first) < first + word.size()) return false;
  return word == "e" || word == "am" || word == "pm" || std::ranges::count(kMonths, word.substr(0, 3)) > 0;
}

std::string cellFor(Json value) {
  if (const auto number = value.integer()) return std::to_string(*number);
  return csvTextCell(value.text());
}

std::string wordsCell(Json list) {
  return csvTextCell(joined(list.items(), " ", [](Json word) { return word.text(); }));
}

}  // namespace

std::string csvTextCell(std::string_view text) {
  std::string cell = wouldBeConverted(text) ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of("\",;\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string csvHeading() {
  std::string row;
  for (const std::string_view name : kOfRecord) row.append(name).push_back(',');
  row += "occurredAt,actor,";
  for (const std::string_view name : kOfData) row.append(name).push_back(',');
  return row + "data,tenant,machine,callSeq,reasons,labels,mode,asked\r";
}

std::string csvRow(std::string_view line, const Identifier& actor, const std::optional<Provenance>& from,
                   std::optional<Count> callSeq) {
  const JsonDocument record{std::string(line)};
  std::string row;
  for (const std::string_view name : kOfRecord) row += cellFor(record[name]) + ",";
  row += csvTextCell(record["data"]["recovered"]["at"].string().value_or(record["at"].text())) + ",";
  row += csvTextCell(actor.text()) + ",";
  for (const std::string_view name : kOfData) row += cellFor(record["data"][name]) + ",";
  row += csvTextCell(record["data"].canonical()) + ",";
  row += from ? csvTextCell(from->tenant.text()) + "," + csvTextCell(from->machine.text())
              : cellFor(record["tenant"]) + ",";
  row += "," + (callSeq ? std::to_string(*callSeq) : "") + ",";
  const Json data = record["data"];
  const bool asks = record["action"].text() == EventObserved::kAction && data["toolCallId"].given();
  return row + wordsCell(data["reasons"]) + "," + wordsCell(data["labels"]) + "," + cellFor(data["mode"]) +
         (asks ? ",true\r" : ",\r");
}

}  // namespace tacet
