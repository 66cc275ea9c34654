#include "store/chain_check.h"

#include <algorithm>

#include "config/text.h"

namespace tacet {

std::string_view explain(Fault fault) {
  switch (fault) {
    case Fault::Malformed:
      return "the line is not a record";
    case Fault::Resaved:
      return "the file was saved again with CRLF line ends, a BOM or blank lines; copy it byte for byte";
    case Fault::Edited:
      return "the record does not match the hash that the next one holds";
    case Fault::Removed:
      return "the record is not where it belongs: it was removed";
    case Fault::Reordered:
      return "the record is out of order, or repeated";
    case Fault::Foreign:
      return "the record belongs to another log";
    case Fault::Unreadable:
      return "the file cannot be read; check its permissions";
    case Fault::MissingSession:
      return "the ledger lists a log for this session that is not in the store";
    case Fault::UnknownSession:
      return "the ledger does not list this log";
    case Fault::MissingLedger:
      return "there are sessions but no ledger";
  }
  return {};
}

std::optional<Record> ChainCheck::add(std::string_view line) {
  ++lines_;
  auto record = decodeRecord(line);
  if (record) {
    checkLink(*record);
    if (record->as<Unrecognised>() != nullptr) ++unrecognised_;
  } else if (trimmed(withoutBom(line)) != line || line.empty()) {
    if (problems_.empty() || problems_.back().fault != Fault::Resaved) report(expected_, Fault::Resaved);
    faultyLine_ = lines_;
  } else {
    report(expected_, Fault::Malformed);
  }
  if (!record && !trimmed(line).empty()) ++expected_;
  head_ = leafHash(line);
  return record;
}

void ChainCheck::checkLink(const Record& record) {
  if (!logId_) logId_ = record.log;
  const bool afterFault = faultyLine_ == lines_ - 1;
  if (record.log != *logId_ || record.session != session_) {
    report(expected_, Fault::Foreign);
  } else if (record.seq < expected_) {
    // It was reported as removed when its place was passed.
    std::erase_if(problems_,
                  [&](const Problem& p) { return p.fault == Fault::Removed && p.seq == record.seq; });
    report(record.seq, Fault::Reordered);
    return;
  } else if (record.seq > expected_) {
    report(expected_, Fault::Removed);
    faultyLine_ = -1;
    expected_ = record.seq;
  } else if (lines_ == 1) {
    const bool opens = record.as<LogOpened>() != nullptr || record.as<Unrecognised>() != nullptr;
    if (record.prev || !opens) report(1, Fault::Malformed);
  } else if (record.prev != head_ && !afterFault) {
    report(record.seq - 1, Fault::Edited);
    faultyLine_ = -1;
  }
  ++expected_;
}

void ChainCheck::report(Count seq, Fault fault) {
  constexpr std::size_t kMostProblems = 20;
  faultyLine_ = lines_;
  if (problems_.size() < kMostProblems) problems_.push_back({session_, seq, fault});
}

}  // namespace tacet
