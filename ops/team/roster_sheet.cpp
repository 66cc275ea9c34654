#include "ops/team/roster_sheet.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "config/joining.h"
#include "config/text.h"
#include "ops/text/csv_reader.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "store/session_records.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxRosterPeople = 50'000;
constexpr std::size_t kMaxRosterCellBytes = 254;
constexpr std::size_t kHeadingsWithinLines = 50;

enum class RosterColumn : std::uint8_t { Email, Name, FirstName, LastName, Team, Access, Actor };

/// For each column, the likeliest first, as `headingKey` spells them.
constexpr auto kRosterHeadings = nameList(
    "workemail workemailaddress emailwork primaryworkemail emailprimarywork businessemail companyemail "
    "corporateemail email emailaddress primaryemail primaryemailaddress employeeemail useremail emailid "
    "emailadresse mail userprincipalname upn",
    "fullname displayname name employeename preferredfullname legalname employee worker person",
    "preferredfirstname firstname givenname legalfirstname forename first",
    "preferredlastname lastname surname familyname legallastname last",
    "team teamname squad department departmentname dept group orgunit organizationalunit orgunitpath "
    "division",
    "tacetaccess access", "tacetactor actorid actor");

/// `E-mail Address [Required]` is `emailaddress`.
std::string headingKey(std::string_view heading) {
  std::string key = lowercased(heading.substr(0, heading.find('[')));
  std::erase_if(key, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return key;
}

/// With single plain spaces between its words, and without the marks that cannot be seen.
std::string tidiedCell(std::string_view cell) {
  std::string text;
  while (!cell.empty()) {
    const bool unseen = cell.starts_with("\xe2\x80\x8b") || cell.starts_with("\xef\xbb\xbf");
    const bool hardSpace = cell.starts_with("\xc2\xa0");
    if (hardSpace || contains(" \t\n", cell.substr(0, 1))) {
      if (!text.ends_with(' ')) text += ' ';
    } else if (!unseen) {
      text += cell.front();
    }
    cell.remove_prefix(unseen ? 3 : hardSpace ? 2 : 1);
  }
  return std::string(trimmed(text));
}

Error faultOnLine(std::size_t line, const std::string& fault) {
  return usageError("line " + std::to_string(line) + " " + fault);
}

struct HeadingRow {
  CsvRow row;
  std::map<RosterColumn, std::size_t> places;
  std::optional<std::size_t> repeated;  ///< A column that is read, and whose heading another has too.

  explicit HeadingRow(CsvRow candidate) : row(std::move(candidate)) {
    std::vector<std::string> keys;
    std::ranges::transform(row.cells, std::back_inserter(keys), headingKey);
    for (std::size_t column = 0; column < kRosterHeadings.size(); ++column) {
      const auto spellings = split(kRosterHeadings.at(column), ' ');
      const auto best = std::ranges::find_first_of(spellings, keys);
      if (best == spellings.end()) continue;
      const auto place = static_cast<std::size_t>(std::ranges::find(keys, *best) - keys.begin());
      places[static_cast<RosterColumn>(column)] = place;
      if (std::ranges::count(keys, *best) > 1) repeated = place;
    }
    if (!has(RosterColumn::Name)) return;
    places.erase(RosterColumn::FirstName);
    places.erase(RosterColumn::LastName);
  }

  bool has(RosterColumn column) const { return places.contains(column); }

  std::string cellOf(const CsvRow& other, RosterColumn column) const {
    if (!has(column) || places.at(column) >= other.cells.size()) return {};
    std::string text = tidiedCell(other.cells[places.at(column)]);
    if (text.size() > kMaxRosterCellBytes)
      throw faultOnLine(other.line,
                        "has a value of more than " + std::to_string(kMaxRosterCellBytes) + " bytes");
    return text;
  }
};

/// The early row, under any separator, that names the most columns. The reader goes on from there.
std::pair<HeadingRow, CsvReader> findHeadings(std::string_view text) {
  std::optional<std::pair<HeadingRow, CsvReader>> best;
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvReader reader(text, separator);
    for (auto row = reader.next(); row && row->line <= kHeadingsWithinLines; row = reader.next()) {
      HeadingRow headings(std::move(*row));
      if (headings.has(RosterColumn::Email) && (!best || headings.places.size() > best->first.places.size()))
        best.emplace(std::move(headings), reader);
    }
  }
  if (!best) throw usageError("no column is headed `email`; the first row should be like: email,name,team");
  if (const auto place = best->first.repeated) {
    throw faultOnLine(best->first.row.line, "has two columns headed `" +
                                                tidiedCell(best->first.row.cells[*place]) + "`; rename one");
  }
  return std::move(*best);
}

/// Also from `Name <address>` and from a link.
std::optional<std::string> addressIn(std::string_view cell) {
  if (cell.ends_with('>') && std::ranges::count(cell, '<') == 1)
    cell = cell.substr(cell.find('<') + 1, cell.size() - cell.find('<') - 2);
  std::string address = lowercased(cell);
  if (address.starts_with("mailto:")) address.erase(0, address.find(':') + 1);
  // With a stray mark it would be another person's, whose sessions nobody has.
  const auto isMark = [](char c) { return c != '_' && std::ispunct(static_cast<unsigned char>(c)) != 0; };
  constexpr std::string_view kTypographersMarks = "\xe2\x80";
  const bool sound = std::ranges::count(address, '@') == 1 && !isMark(address.front()) &&
                     !isMark(address.back()) && address.find_first_of(" ,;<>\"|") == std::string::npos &&
                     !contains(address, kTypographersMarks) && printable(address) == address;
  return sound ? std::optional(address) : std::nullopt;
}

RosterRow personOn(const CsvRow& row, const HeadingRow& headings) {
  const auto cell = [&](RosterColumn column) { return headings.cellOf(row, column); };
  const auto extra = row.cells.begin() + std::min(std::ssize(row.cells), std::ssize(headings.row.cells));
  if (std::any_of(extra, row.cells.end(), [](const std::string& text) { return !trimmed(text).empty(); }))
    throw faultOnLine(row.line,
                      "has more values than there are headings; put quotation marks around a value that "
                      "holds the separator");
  const auto address = addressIn(cell(RosterColumn::Email));
  if (!address)
    throw faultOnLine(row.line, "has `" + cell(RosterColumn::Email) + "` where one email address should be");
  const std::string access = cell(RosterColumn::Access);
  const auto level = access.empty() ? RosterAccess::Self : enumNamed<RosterAccess>(lowercased(access));
  if (!level) {
    throw faultOnLine(row.line, "has the access `" + access + "`; give one of " +
                                    joined(kNames<RosterAccess>) +
                                    ", or rename that column to have it ignored");
  }
  const std::string actor = cell(RosterColumn::Actor);
  if (!actor.empty() && !Identifier::parse(actor) && lowercased(actor) != address)
    throw faultOnLine(row.line,
                      "has the actor `" + actor + "`; give an id as `tacet serve key list --json` shows it");
  return {*address,
          tidiedCell(cell(RosterColumn::Name) + cell(RosterColumn::FirstName) + " " +
                     cell(RosterColumn::LastName)),
          cell(RosterColumn::Team), *level, Identifier::parse(actor)};
}

/// Keeps each person once, and spells each team as it first was.
class SheetPeople {
 public:
  void add(RosterRow person, std::size_t line) {
    person.team = teams_.try_emplace(lowercased(person.team), person.team).first->second;
    const auto [earlier, isNew] = byAddress_.try_emplace(person.email, rows.size(), line);
    const auto clash = [line](std::size_t other, const std::string& how) {
      return usageError("lines " + std::to_string(other) + " and " + std::to_string(line) + " " + how +
                        "; keep one of them");
    };
    if (!isNew) {
      const RosterRow& kept = rows[earlier->second.first];
      if (lowercased(kept.name) == lowercased(person.name) && kept.team == person.team &&
          kept.access == person.access && kept.actor == person.actor)
        return;
      throw clash(earlier->second.second, "say different things of " + person.email);
    }
    if (person.actor && !lineOfActor_.try_emplace(*person.actor, line).second)
      throw clash(lineOfActor_.at(*person.actor),
                  "give the actor " + person.actor->text() + " to two people");
    if (rows.size() == kMaxRosterPeople)
      throw usageError("it has more than " + grouped(kMaxRosterPeople) + " people");
    rows.push_back(std::move(person));
  }

  std::vector<RosterRow> rows;

 private:
  std::map<std::string, std::string> teams_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> byAddress_;  ///< The row, and its line.
  std::map<Identifier, std::size_t> lineOfActor_;
};

}  // namespace

RosterSheet readRosterSheet(std::string bytes) {
  const std::string text = textOfSavedFile(std::move(bytes));
  auto [headings, reader] = findHeadings(text);
  const std::string emailHeading = headings.cellOf(headings.row, RosterColumn::Email);
  SheetPeople people;
  Count skipped = 0;
  std::size_t firstSkipped = 0;
  while (const auto row = reader.next()) {
    if (row->unclosed)
      throw faultOnLine(row->line,
                        "has a quotation mark out of place; inside a quoted value, write it twice");
    const auto filled =
        std::ranges::count_if(row->cells, [](const std::string& cell) { return !tidiedCell(cell).empty(); });
    const std::string email = headings.cellOf(*row, RosterColumn::Email);
    if (email == emailHeading && HeadingRow(*row).places != headings.places)
      throw faultOnLine(row->line, "has other headings than the first; put the columns in one order");
    if (filled == 0 || email == emailHeading) continue;
    // A line of words by itself is a total or a footnote.
    const bool remark =
        !contains(email, "@") && ((filled == 1 && contains(email, " ")) || headingKey(email) == "total");
    if (!email.empty() && !remark) {
      people.add(personOn(*row, headings), row->line);
    } else if (skipped++ == 0) {
      firstSkipped = row->line;
    }
  }
  if (people.rows.empty()) throw usageError("no row under its headings has an email address");

  RosterSheet sheet{std::move(people.rows)};
  for (const auto& place : headings.places)
    sheet.headings.push_back(headings.cellOf(headings.row, place.first));
  if (skipped > 0) {
    sheet.warnings.push_back("left out " + counted(skipped, "row") +
                             " with no email address, the first on line " + std::to_string(firstSkipped));
  }
  if (!headings.has(RosterColumn::Name) && !headings.has(RosterColumn::FirstName) &&
      !headings.has(RosterColumn::LastName))
    sheet.warnings.emplace_back("no column is headed `name`, so people are shown by address");
  if (!headings.has(RosterColumn::Team))
    sheet.warnings.emplace_back("no column is headed `team`, so nobody is in one");
  return sheet;
}

}  // namespace tacet
