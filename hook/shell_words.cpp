#include "hook/shell_words.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "config/text.h"
#include "store/enum_names.h"

namespace tacet {
namespace {

constexpr int kMaxNesting = 32;
constexpr std::size_t kMaxHeldCommands = 256;
constexpr std::size_t kMaxHereDocuments = 256;
constexpr auto kReservedWords =
    nameList("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac");

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c);
}

bool isBlank(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

bool endsWord(char c) {
  return isBlank(c) || c == '\n' || c == ';' || c == '&' || c == '|' || c == '(' || c == ')' || c == '<' ||
         c == '>';
}

/// Reads one list of commands: a whole line, or the inside of one substitution.
class Splitter {
 public:
  Splitter(std::string_view text, int nesting, Wordless wordless, const PipelineVisitor& visit)
      : rest_(text), nesting_(nesting), wordless_(wordless), visit_(visit) {}

  void readAll() {
    while (!rest_.empty()) readToken();
    finish();
  }

 private:
  /// What the next word is. Only a command's words are kept.
  enum class Place : std::uint8_t { Command, FunctionName, CaseSubject, CasePattern, Test, Array };

  struct HereDocument {
    std::string delimiter;
    std::size_t command;  ///< Its owner's index in `held_`.
    bool stripsTabs;
    bool expands;
  };

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  char takeCharacter() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  void skipBlanks() {
    while (!rest_.empty() && isBlank(rest_.front())) rest_.remove_prefix(1);
  }

  void readToken() {
    const char c = rest_.front();
    if (isBlank(c)) {
      skipBlanks();
    } else if (c == '#') {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (take("\\\n")) {
      return;
    } else if (!endsWord(c) || atProcessSubstitution()) {
      readCommandWord();
    } else if (c == '(') {
      openParenthesis();
    } else if (c == ')') {
      closeParenthesis();
    } else if (c == '<' || c == '>' || rest_.starts_with("&>")) {
      readRedirection();
    } else {
      readSeparator();
    }
  }

  void readSeparator() {
    if (take("\n")) {
      endCommand();
      readHereDocuments();
      if (!awaitsPipeReader_) endPipeline();
    } else if (take(";;&") || take(";;") || take(";&")) {
      endPipeline();
      if (openCases_ > 0) place_ = Place::CasePattern;
    } else if (take("||") || take(";") || take("&")) {
      endPipeline();
    } else {
      if (!take("|&")) take("|");
      endCommand();
      awaitsPipeReader_ = true;
    }
  }

  void openParenthesis() {
    take("(");
    if (place_ == Place::CasePattern) return;
    if (take(")")) {
      current_.words.clear();  // `name()` defines a function and does not call it.
      return;
    }
    endCommand();
    ++openParentheses_;
    if (openParentheses_ < marks_.size()) marks_.at(openParentheses_) = rest_.size();
    if (arithmeticLevel_ == 0 && rest_.starts_with('(')) arithmeticLevel_ = openParentheses_;
  }

  void closeParenthesis() {
    take(")");
    endCommand();
    if (place_ == Place::CasePattern || place_ == Place::Array) {
      place_ = Place::Command;
      return;
    }
    if (arithmeticLevel_ == openParentheses_) arithmeticLevel_ = 0;
    if (openParentheses_ > 0) --openParentheses_;
  }

  void readRedirection() {
    if (take("<<<")) {
      current_.input += readOperand() + '\n';
    } else if (arithmeticLevel_ == 0 && take("<<")) {
      const bool stripsTabs = take("-");
      const std::string_view before = rest_;
      std::string delimiter = readOperand();
      const std::string_view spelling = before.substr(0, before.size() - rest_.size());
      const bool expands = spelling.find_first_of("'\"\\") == std::string_view::npos;
      if (hereDocuments_.size() < kMaxHereDocuments) {
        hereDocuments_.push_back({std::move(delimiter), held_.size(), stripsTabs, expands});
      }
    } else {
      take("&");
      const bool writes = takeCharacter() == '>';
      const bool namesFile = !rest_.starts_with('&');
      if (!rest_.empty() && contains("<>&|", rest_.substr(0, 1))) takeCharacter();
      const std::string operand = readOperand();
      if (namesFile) (writes ? current_.outputs : current_.sources).append(operand).push_back('\0');
    }
  }

  std::string readOperand() {
    skipBlanks();
    return readWord();
  }

  void readHereDocuments() {
    for (const HereDocument& document : hereDocuments_) {
      std::string body;
      while (!rest_.empty()) {
        std::string_view line = takeUntil(rest_, '\n');
        while (document.stripsTabs && line.starts_with('\t')) line.remove_prefix(1);
        if (line.ends_with('\r')) line.remove_suffix(1);
        if (line == document.delimiter) break;
        body.append(line).push_back('\n');
      }
      if (document.expands && nesting_ < kMaxNesting) {
        body = Splitter(body, nesting_ + 1, wordless_, visit_).readExpandedText();
      }
      if (document.command < held_.size()) held_[document.command].input += body;
    }
    hereDocuments_.clear();
  }

  void readCommandWord() {
    const std::string word = readWord();
    const bool isDescriptor =
        (rest_.starts_with('<') || rest_.starts_with('>')) && std::ranges::all_of(word, isDigit);
    if (isDescriptor) return;
    if (place_ != Place::Command) {
      skipWord(word);
    } else if (word.ends_with('=') && take("(")) {
      place_ = Place::Array;
    } else if (!current_.words.empty() || !readSyntaxWord(word)) {
      current_.words.append(word).push_back('\0');
    }
  }

  /// Whether the word in a program's position is syntax instead.
  bool readSyntaxWord(std::string_view word) {
    if (word == "case") {
      ++openCases_;
      place_ = Place::CaseSubject;
    } else if (word == "function") {
      place_ = Place::FunctionName;
    } else if (word == "[[") {
      place_ = Place::Test;
    } else if (word == "esac" && openCases_ > 0) {
      --openCases_;
    } else {
      if (isAssignment(word)) current_.assignments.append(word).push_back('\0');
      return isAssignment(word) || std::ranges::find(kReservedWords, word) != kReservedWords.end();
    }
    return true;
  }

  void skipWord(std::string_view word) {
    if (place_ == Place::CaseSubject && word == "in") {
      place_ = Place::CasePattern;
    } else if (place_ == Place::CasePattern && word == "esac") {
      --openCases_;
      place_ = Place::Command;
    } else if (place_ == Place::FunctionName || (place_ == Place::Test && word == "]]")) {
      place_ = Place::Command;
    }
  }

  bool atProcessSubstitution() const { return rest_.starts_with("<(") || rest_.starts_with(">("); }

  std::string readWord() {
    std::string word;
    if (atProcessSubstitution()) {
      takeCharacter();
      if (nesting_ < kMaxNesting) readSubstitution();
      word += '$';
    }
    std::size_t openBraces = 0;  // Blanks and operators do not end a word inside `${...}`.
    while (!rest_.empty() && (openBraces > 0 || !endsWord(rest_.front()))) {
      const char c = takeCharacter();
      if (c == '\'') {
        word += takeUntil(rest_, '\'');
      } else if (c == '"') {
        readDoubleQuoted(word);
      } else if (c == '\\') {
        if (!rest_.empty() && !take("\n")) word += takeCharacter();
      } else if (c == '$' && take("'")) {
        readAnsiQuoted(word);
      } else {
        if (c == '$' && rest_.starts_with('{')) ++openBraces;
        if (c == '}' && openBraces > 0) --openBraces;
        appendExpanded(c, word);
      }
    }
    std::erase(word, '\0');
    return word;
  }

  void readDoubleQuoted(std::string& word) {
    while (!rest_.empty() && !take("\"")) readWeaklyQuoted("$`\\\"", word);
  }

  std::string readExpandedText() {
    std::string text;
    while (!rest_.empty()) readWeaklyQuoted("$`\\", text);
    return text;
  }

  /// One character of text in which substitutions run, and a backslash escapes only what is `escapable`.
  void readWeaklyQuoted(std::string_view escapable, std::string& text) {
    const char c = takeCharacter();
    if (c != '\\' || rest_.empty()) {
      appendExpanded(c, text);
    } else if (!take("\n")) {
      text += contains(escapable, rest_.substr(0, 1)) ? takeCharacter() : c;
    }
  }

  void readAnsiQuoted(std::string& word) {
    while (!rest_.empty() && !take("'")) {
      if (take("\\n")) {
        word += '\n';
      } else if (take("\\t")) {
        word += '\t';
      } else if (!take("\\") || !rest_.empty()) {
        word += takeCharacter();
      }
    }
  }

  /// Appends `c`, which was just taken, and reads the substitution that it opens, if any.
  void appendExpanded(char c, std::string& text) {
    text += c == '`' ? '$' : c;
    if (nesting_ >= kMaxNesting) return;
    if (c == '`') readBackticks();
    if (c == '$' && rest_.starts_with('(')) readSubstitution();
  }

  /// Only parsing finds the closing parenthesis: a quote or a here-document may hold another.
  void readSubstitution() {
    Splitter inner(rest_, nesting_ + 1, wordless_, visit_);
    inner.openParenthesis();
    while (inner.openParentheses_ > 0 && !inner.rest_.empty()) inner.readToken();
    inner.finish();
    rest_ = inner.rest_;
  }

  void readBackticks() {
    std::string script;
    while (!rest_.empty() && !take("`")) {
      const char c = takeCharacter();
      const bool escapes = c == '\\' && !rest_.empty() && contains("$`\\", rest_.substr(0, 1));
      script += escapes ? takeCharacter() : c;
    }
    Splitter(script, nesting_ + 1, wordless_, visit_).readAll();
  }

  void endCommand() {
    const bool acts = !current_.outputs.empty() || !current_.sources.empty() || !current_.assignments.empty();
    if (current_.words.empty() && (wordless_ == Wordless::Dropped || !acts)) {
      current_ = {};
      return;
    }
    current_.subshell = {nesting_ * marks_.size() + openParentheses_,
                         marks_.at(std::min(openParentheses_, marks_.size() - 1))};
    current_.substituted = nesting_ > 0;
    held_.push_back(std::exchange(current_, {}));
    awaitsPipeReader_ = false;
    if (held_.size() >= kMaxHeldCommands) finish();
  }

  /// A here-document's text starts on the next line, so pipelines are held until it has been read.
  void endPipeline() {
    endCommand();
    if (held_.size() > (pipelineEnds_.empty() ? 0 : pipelineEnds_.back())) {
      pipelineEnds_.push_back(held_.size());
    }
    if (hereDocuments_.empty()) visitHeld();
  }

  void finish() {
    endPipeline();
    visitHeld();
  }

  void visitHeld() {
    std::size_t begin = 0;
    for (const std::size_t end : pipelineEnds_) {
      visit_({held_.data() + begin, end - begin});
      begin = end;
    }
    held_.clear();
    pipelineEnds_.clear();
    for (HereDocument& document : hereDocuments_) document.command = kMaxHeldCommands;  // Its owner is gone.
  }

  std::string_view rest_;
  int nesting_;
  Wordless wordless_;
  const PipelineVisitor& visit_;

  SimpleCommand current_;
  std::vector<SimpleCommand> held_;
  std::vector<std::size_t> pipelineEnds_;
  std::vector<HereDocument> hereDocuments_;

  Place place_ = Place::Command;
  bool awaitsPipeReader_ = false;
  std::size_t openCases_ = 0;
  std::size_t openParentheses_ = 0;
  std::array<std::size_t, 8> marks_{};  ///< Of the subshells, by the number of open parentheses.
  std::size_t arithmeticLevel_ = 0;     ///< Where `((` opened, inside which `<<` is a shift; 0 outside.
};

}  // namespace

void forEachPipeline(std::string_view line, const PipelineVisitor& visit) {
  forEachPipeline(line, Wordless::Dropped, visit);
}

void forEachPipeline(std::string_view line, Wordless wordless, const PipelineVisitor& visit) {
  Splitter(line, 0, wordless, visit).readAll();
}

bool isAssignment(std::string_view word) {
  std::size_t length = 0;
  while (length < word.size() && isNameCharacter(word[length])) ++length;
  const std::string_view after = word.substr(length);
  return length > 0 && !isDigit(word.front()) && (after.starts_with('=') || after.starts_with("+="));
}

}  // namespace tacet
