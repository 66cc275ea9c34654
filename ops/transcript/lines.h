#pragma once

// What the adapters share: reading JSON lines, and emitting events from them.

#include <stdexcept>

#include "ops/transcript/adapter.h"
#include "store/file.h"

namespace tacet {

/// Thrown by a decoder for a line that is JSON, but lacks what its type needs. It counts as a bad line.
struct MalformedLine : std::exception {};

/// Turns one source's lines into events.
class LineDecoder {
 public:
  LineDecoder(const Source& source, const ReadRequest& request, const EventSink& sink)
      : source_(source), request_(request), sink_(sink), at_(request.from.at) {}
  virtual ~LineDecoder() = default;

  /// Decodes one line, or notes in `result` that it is bad.
  void feed(Node line, Count number, ReadResult& result);
  /// Reads the source's file from the requested position. A last line with no newline is decoded only if it
  /// is whole, and the next position stays before it.
  ReadResult readFile();
  /// Emits what was held back for a line that did not come.
  virtual void finish() {}

 protected:
  virtual void decode(Node line) = 0;
  virtual std::optional<Timestamp> timeOf(Node line) const;
  /// Whether a new decoder, given `memory()`, could take over after this line.
  virtual bool atRest() const = 0;
  virtual std::string memory() const { return {}; }

  const Source& source() const { return source_; }
  const ReadRequest& request() const { return request_; }
  bool wantsText() const { return request_.wanted == Wanted::Everything; }

  /// An event of this line. One with no time of its own has the time of the line before.
  TranscriptEvent event(EntryKind kind) const;
  virtual void emit(TranscriptEvent& event) { sink_(event); }
  /// Nothing is emitted for blank text.
  void emitText(EntryKind kind, std::string_view text);
  /// A reference to a file that the model was given, with its size if `base64` is its content.
  void emitAttachment(std::string_view media, std::string_view base64 = {});
  /// One reference for each image or document among these content blocks.
  void emitArtifacts(Node content);

 private:
  const Source& source_;
  const ReadRequest& request_;
  const EventSink& sink_;
  Count line_ = 0;
  Timestamp at_;
};

/// Visits the first lines that are JSON objects, until `visit` returns false.
void probeLines(const std::string& path, const std::function<bool(Node)>& visit);

/// For a file that `recognise` knows by its later lines, when only the first could say whose they are.
[[noreturn]] void refuseWithoutHeader(const std::string& path);

/// A string itself, or the text blocks of a list, a line each.
std::string textOf(Node content);

/// RFC 3339, `YYYY-MM-DD HH:MM:SS` (as UTC), or seconds or milliseconds since 1970.
std::optional<Timestamp> readTime(Node value);

/// Zero if it is not given. Throws `MalformedLine` for anything but a count, rather than take that for zero.
Count readCount(Node value);

std::optional<Count> readMicroUsd(Node dollars);

/// Gateways and local models repeat their ids. A tag tells such responses apart, by an `origin` that the
/// client chose and that a copy keeps. It is never 0, and is the same on every machine.
Count responseTag(std::string_view origin);
/// The id alone if `tag` is 0.
std::string responseName(std::string_view id, Count tag);

/// The file's name up to its first dot.
std::string stemOf(const std::string& path);

}  // namespace tacet
