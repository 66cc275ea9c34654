#include "store/proof/chain_check.h"

#include <algorithm>

#include "config/text.h"

namespace tacet {

void ChainCheck::startAfter(const Identifier& log, const LogHead& known) {
  logId_ = log;
  lines_ = known.length;
  expected_ = known.length + 1;
  head_ = known.head;
  nextSeal_ = std::ranges::upper_bound(seals_, known.length, {}, &LogHead::length) - seals_.begin();
}

std::optional<Record> ChainCheck::add(std::string_view line, const Hash& leaf) {
  ++lines_;
  auto record = decodeRecord(line);
  if (record) {
    checkLink(*record);
    if (record->fromLaterVersion()) ++unrecognised_;
  } else if (trimmed(withoutBom(line)) != line || line.empty()) {
    if (problems_.empty() || problems_.back().fault != Fault::Resaved) report(expected_, Fault::Resaved);
    faultyLine_ = lines_;
  } else {
    report(expected_, Fault::Malformed);
  }
  if (!record && !trimmed(line).empty()) ++expected_;
  head_ = leaf;
  checkSeal();
  return record;
}

void ChainCheck::skim(std::string_view line, const Hash& leaf) {
  if (problems_.empty() && endsAsExpected(line)) {
    ++lines_;
    ++expected_;
    head_ = leaf;
    checkSeal();
  } else if (const auto record = add(line, leaf)) {
    beforePrev_ = R"(,"log":")" + record->log.text() + R"(","prev":")";
    afterSeq_ = line.substr(line.rfind(R"(,"session":)"));
  }
}

bool ChainCheck::endsAsExpected(std::string_view line) const {
  constexpr std::size_t kHexDigits = 64;
  const auto strip = [&line](std::string_view end) {
    const bool found = line.ends_with(end);
    if (found) line.remove_suffix(end.size());
    return found;
  };
  if (afterSeq_.empty() || !strip(afterSeq_) || !strip(std::to_string(expected_)) || !strip(R"(","seq":)") ||
      line.size() < kHexDigits) {
    return false;
  }
  const std::string_view prev = line.substr(line.size() - kHexDigits);
  return Hash::parse(prev) == head_ && strip(prev) && strip(beforePrev_);
}

void ChainCheck::finish() {
  if (!seals_.empty() && expected_ <= seals_.back().length) report(expected_, Fault::Truncated);
}

void ChainCheck::checkSeal() {
  // Once a link is broken, a seal that differs says nothing new.
  if (!problems_.empty() || nextSeal_ == seals_.size() || seals_[nextSeal_].length != lines_) return;
  if (seals_[nextSeal_].head != head_) {
    problems_.push_back({session_, nextSeal_ == 0 ? 1 : seals_[nextSeal_ - 1].length + 1, Fault::Rechained});
  }
  ++nextSeal_;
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
    // If a seal of that record has just differed, this link shows that nothing was chained anew.
    if (problems_.size() == 1 && problems_.front().fault == Fault::Rechained &&
        seals_[nextSeal_ - 1].length == record.seq - 1) {
      problems_.clear();
    }
    report(record.seq - 1, Fault::Edited);
    faultyLine_ = -1;
  }
  ++expected_;
}

void ChainCheck::report(Count seq, Fault fault) {
  faultyLine_ = lines_;
  listProblem(problems_, {session_, seq, fault});
}

std::optional<Identifier> logIdOf(const LineReader& lines) {
  std::optional<Identifier> log;
  lines.forwards([&log](std::string_view line) {
    if (const auto record = decodeRecord(line)) log = record->log;
    return !log;
  });
  return log;
}

}  // namespace tacet
