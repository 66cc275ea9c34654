#include "ops/transcript/lines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "config/text.h"
#include "ops/text/moment.h"
#include "ops/transcript/transcript_file.h"
#include "store/error.h"

namespace tacet {
namespace {

constexpr std::size_t kProbeBytes = 8 << 10;
constexpr std::size_t kReadBytes = 128 << 10;
constexpr std::size_t kLongestLine = 64 << 20;
constexpr std::size_t kBadLinesNamed = 20;
/// A resumed session's file can open with a line of bookkeeping for each earlier turn.
constexpr int kLinesProbed = 10'000;

struct RawLine {
  std::string_view text;  ///< Followed by the parser's padding. Empty if the line is too long.
  Count end = 0;          ///< The offset after it.
  bool complete = true;
  bool tooLong = false;
};

/// Unlike a log's reader, it takes very long lines, and leaves them where the parser can read them in place.
void forEachLine(const std::string& path, Count offset, std::size_t capacity,
                 const std::function<bool(const RawLine&)>& visit) {
  TranscriptFile file(path, offset);
  std::vector<char> buffer(capacity + NodeParser::kPadding);
  std::size_t held = 0;
  bool tooLong = false;
  for (;;) {
    const std::size_t got = file.readInto(buffer.data() + held, capacity - held);
    if (got == 0) break;
    offset += static_cast<Count>(got);
    std::string_view rest(buffer.data(), held + got);
    for (auto end = rest.find('\n', held); end != std::string_view::npos; end = rest.find('\n')) {
      const auto text = rest.substr(0, tooLong ? 0 : end);
      rest.remove_prefix(end + 1);
      if (!visit({text, offset - std::ssize(rest), true, tooLong})) return;
      tooLong = false;
    }
    held = rest.size();
    std::memmove(buffer.data(), rest.data(), held);
    if (held >= kLongestLine) {
      tooLong = true;
      held = 0;
    } else if (held == capacity) {
      capacity *= 2;
      buffer.resize(capacity + NodeParser::kPadding);
    }
  }
  if (held > 0 && !tooLong) visit({{buffer.data(), held}, offset, false});
}

bool isNoise(std::string_view type) {
  constexpr auto kNoise =
      std::to_array<std::string_view>({"dropped", "ping", "heartbeat", "noop", "debug", "trace"});
  return std::ranges::find(kNoise, type) != kNoise.end();
}

std::string describeArtifact(std::string text, std::string_view media, std::string_view base64) {
  if (!media.empty()) text.append(", ").append(media.substr(0, 100));
  const std::size_t digits = base64.find_last_not_of('=') + 1;
  if (digits > 0) text += ", " + std::to_string(digits * 3 / 4) + " bytes";
  return text;
}

std::string describeArtifact(Node block) {
  std::string_view media = block["source"]["media_type"].text();
  std::string_view data = block["source"]["data"].text();
  if (data.empty()) data = block["data"].text();
  if (media.empty()) media = block["mimeType"].text();
  auto url = block["image_url"].isObject() ? block["image_url"]["url"].text() : block["image_url"].text();
  if (url.starts_with("data:")) {
    auto header = takeUntil(url, ',').substr(5);
    media = takeUntil(header, ';');
    data = url;
  }
  return describeArtifact(block["type"].text() == "document" ? "document" : "image", media, data);
}

}  // namespace

void LineDecoder::feed(Node line, Count number, ReadResult& result) {
  line_ = number;
  try {
    if (!line.isObject()) throw MalformedLine();
    if (isNoise(line["type"].text()) || line["dropped"].isTrue()) return;
    const auto time = timeOf(line);
    if (!time && line["timestamp"].given() && result.firstBadTime == 0) result.firstBadTime = number;
    at_ = time.value_or(at_);
    decode(line);
  } catch (const MalformedLine&) {
    ++result.badLines;
    if (result.firstBadLines.size() < kBadLinesNamed) result.firstBadLines.push_back(number);
  }
}

ReadResult LineDecoder::readFile() {
  ReadResult result{.next = request_.from};
  NodeParser parser;
  Count number = request_.from.line;
  forEachLine(source_.path, request_.from.offset, kReadBytes, [&](const RawLine& raw) {
    ++number;
    if (const auto text = trimmed(withoutBom(raw.text)); !text.empty() || raw.tooLong) {
      const Node line = raw.tooLong ? Node() : parser.parseInPlace(text);
      if (raw.complete || line.isObject()) feed(line, number, result);
    }
    if (raw.complete && wantsText() && atRest()) result.next = {raw.end, number, at_, memory()};
    return true;
  });
  finish();
  return result;
}

std::optional<Timestamp> LineDecoder::timeOf(Node line) const {
  return readTime(line["timestamp"]);
}

TranscriptEvent LineDecoder::event(EntryKind kind) const {
  return {.kind = kind, .line = line_, .at = at_.ms == 0 ? source_.startedAt : at_, .cwd = source_.cwd};
}

void LineDecoder::emitText(EntryKind kind, std::string_view text) {
  if (trimmed(text).empty()) return;
  TranscriptEvent said = event(kind);
  said.text = text;
  emit(said);
}

void LineDecoder::emitAttachment(std::string_view media, std::string_view base64) {
  emitText(EntryKind::Artifact,
           describeArtifact(media.starts_with("image/") ? "image" : "document", media, base64));
}

void LineDecoder::emitArtifacts(Node content) {
  content.forEachItem([this](Node block) {
    const auto type = block["type"].text();
    if (type == "document" || contains(type, "image")) emitText(EntryKind::Artifact, describeArtifact(block));
  });
}

void probeLines(const std::string& path, const std::function<bool(Node)>& visit) {
  NodeParser parser;
  int left = kLinesProbed;
  forEachLine(path, 0, kProbeBytes, [&](const RawLine& raw) {
    const auto text = trimmed(withoutBom(raw.text));
    if (text.empty()) return true;
    const Node line = parser.parseInPlace(text);
    if (line.isObject() && isNoise(line["type"].text())) return true;
    return (!line.isObject() || visit(line)) && --left > 0;
  });
}

void refuseWithoutHeader(const std::string& path) {
  throw Error("cannot read " + path + ": its first line, which names its session, is missing or damaged",
              Error::Failure::Damage);
}

std::string textOf(Node content) {
  std::string text(content.text());
  content.forEachItem([&text](Node block) {
    const auto part = block.isString() ? block.text() : block["text"].text();
    if (!text.empty() && !text.ends_with('\n') && !part.empty()) text += '\n';
    text += part;
  });
  return text;
}

std::optional<Timestamp> readTime(Node value) {
  constexpr double kLastSecond = 253'402'300'799;  // Of the year 9999.
  auto number = value.number();
  if (value.isString()) {
    const auto text = value.text();
    auto time = Timestamp::parse(text);
    if (!time) time = parseDateTime(trimmed(text));
    if (time) return time->ms > 0 && static_cast<double>(time->ms) < kLastSecond * 1000 ? time : std::nullopt;
    number = NodeParser().parse(text).number();
  }
  if (!number || *number <= 0 || *number > kLastSecond * 1000) return std::nullopt;
  return Timestamp{std::llround(*number > kLastSecond ? *number : *number * 1000)};
}

Count readCount(Node value) {
  constexpr Count kMost = Count{1} << 40;
  if (!value.given()) return 0;
  const auto count = value.integer();
  if (!count || *count < 0 || *count > kMost) throw MalformedLine();
  return *count;
}

std::optional<Count> readMicroUsd(Node dollars) {
  const auto number = dollars.number();
  if (!number || *number < 0 || *number > 1e7) return std::nullopt;
  return std::llround(*number * 1e6);
}

Count responseTag(std::string_view origin) {
  const Hash hash = sha256(origin);
  Count tag = 1;
  for (std::size_t i = 0; i < 6; ++i) tag = tag << 8 | hash.bytes[i];
  return tag;
}

std::string responseName(std::string_view id, Count tag) {
  return std::string(id) + (tag == 0 ? "" : ":" + std::to_string(tag));
}

std::string stemOf(const std::string& path) {
  auto name = lastPartOf(path);
  return std::string(takeUntil(name, '.'));
}

}  // namespace tacet
