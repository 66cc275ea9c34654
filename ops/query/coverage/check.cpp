#include "ops/query/coverage/check.h"

#include "ops/text/wording.h"

namespace tacet {
namespace {

constexpr const char* kFetchHistory = "Run `git fetch --unshallow`, and check again.";

void checkWhatWasAsked(const Coverage& coverage, std::vector<CheckFailure>& failures) {
  if (coverage.commits == 0) {
    failures.push_back({CheckCause::NoCommits, "the range holds no commit, so nothing was checked",
                        "Name the base first and the change second, as in `main..topic`."});
  }
  if (coverage.narrowScope) {
    failures.push_back(
        {CheckCause::NarrowScope,
         "this key reads only some people's sessions, and anyone else's could be involved",
         "Use a key for the whole tenant, from `tacet serve key add --read --tenant TENANT`."});
  }
  if (coverage.historyHidesSessions) {
    failures.push_back({CheckCause::ShallowClone,
                        "this clone is shallow, and the history that it lacks could involve other sessions",
                        kFetchHistory});
  }
  if (coverage.sessions == 0 && !coverage.missing.anyOpen()) {
    failures.push_back(
        {CheckCause::UnknownRepository,
         "no session is known in this repository, so its evidence may be somewhere else",
         "See that `TACET_DIR`, or the read key's tenant, is the one that its contributors record to. If no "
         "agent has worked in it yet, record one session there."});
  }
}

/// What is wrong with a file that is unknown, and what to do.
std::pair<const char*, std::string> troubleWith(const CoveredFile& covered) {
  const std::string review =
      "No evidence can settle this. Have a person review the file. Then, where the evidence is kept, run "
      "`tacet missing close " +
      (covered.reviewId ? covered.reviewId->text() : "DOUBT") + " --reason TEXT`.";
  switch (covered.note.value_or(CoverageNote::InDoubt)) {
    case CoverageNote::BlobMissing:
      return {"this clone lacks its content", "Fetch it, as `git show` does, or clone without `--filter`."};
    case CoverageNote::ShallowClone:
      return {"a session left it under another remote, which may be this shallow clone's", kFetchHistory};
    case CoverageNote::Unsearchable:
    case CoverageNote::EvidenceMissing:
      return {"evidence that could concern it is missing", "Deal with the missing evidence that is listed."};
    case CoverageNote::ContentNotRecorded:
      return {"a session changed it, and what it left was not recorded", review};
    default:
      return {"a session noticed its change, but not who made it", review};
  }
}

void checkFiles(const Coverage& coverage, std::vector<CheckFailure>& failures) {
  for (const CoveredFile& covered : coverage.files) {
    if (covered.judgement.status != Covered::Unknown || covered.closed) continue;
    const auto [trouble, remedy] = troubleWith(covered);
    const std::string path = nameAsUtf8(covered.file.path);
    failures.push_back({CheckCause::UnknownFile, path + " is unknown: " + trouble, remedy, path});
  }
}

/// A lost session could have had a hand even in a file that a later one left as it is.
MissingEvidence doubtsThatFail(const Coverage& coverage, const std::vector<CheckedSession>& sessions) {
  const bool filesInDoubt = std::ranges::any_of(coverage.files, [](const CoveredFile& covered) {
    return !covered.closed &&
           (covered.note == CoverageNote::EvidenceMissing || covered.note == CoverageNote::Unsearchable);
  });
  MissingEvidence failing = coverage.missing;
  std::erase_if(failing.doubts, [filesInDoubt](const Doubt& doubt) {
    return doubt.closed || !(filesInDoubt || MissingEvidence{{doubt}}.lacksRecords());
  });
  for (const CheckedSession& session : sessions) {
    for (const Doubt& doubt : session.missing.doubts) {
      if (const MissingEvidence one{{doubt}}; one.failsADenial()) failing.merge(one);
    }
  }
  return failing;
}

void checkSession(const CheckedSession& checked, std::vector<CheckFailure>& failures) {
  const Identifier& id = checked.listed.file.id;
  const std::string name = "session " + abbreviated(id.text());
  for (const Fault fault : checked.faults) {
    if (fault == Fault::NotWitnessed || fault == Fault::NotArrived) {
      failures.push_back(
          {CheckCause::NotWitnessed,
           name + (fault == Fault::NotArrived ? " lacks records that its machine has yet to deliver"
                                              : " has records that the server has not cosigned"),
           "Run `tacet flush` on the machine that recorded it, and check again.",
           {},
           id});
    } else {
      failures.push_back({CheckCause::NotVerified,
                          name + " does not verify: " + std::string(explain(fault)),
                          "Run `tacet verify` where the evidence is kept, and restore what it names.",
                          {},
                          id});
    }
  }
  for (const OpenFinding& finding : checked.findings) {
    // An id that came from a server is not trusted to be a plain one.
    const std::string& text = finding.id.text();
    const bool plain = text.find_first_not_of("0123456789abcdef_") == std::string::npos;
    failures.push_back({CheckCause::OpenFinding,
                        name + " has an open finding: " + abbreviated(finding.subject.text()) + " (" +
                            std::string(nameOf(finding.rule)) + "), " + counted(finding.count, "time"),
                        "Look at it with `tacet show SESSION`. Then, where the evidence is kept, run `tacet "
                        "findings review " +
                            (plain ? text : "FINDING") + ":" + std::to_string(finding.count) +
                            " --note TEXT`.",
                        {},
                        id,
                        finding.id});
  }
}

}  // namespace

CoverageCheck checkOf(const Coverage& coverage, std::vector<CheckedSession> sessions) {
  CoverageCheck check{std::move(sessions), coverage.missing};
  checkWhatWasAsked(coverage, check.failures);
  checkFiles(coverage, check.failures);
  for (std::string& reason : doubtsThatFail(coverage, check.sessions).reasons()) {
    check.failures.push_back({CheckCause::EvidenceMissing, std::move(reason),
                              "If the evidence cannot be had, an operator can go on without it: `tacet "
                              "missing close DOUBT --reason TEXT`."});
  }
  for (const InvolvedSession& involved : coverage.involved) {
    const auto isIt = [&involved](const CheckedSession& checked) {
      const SessionFile& file = checked.listed.file;
      return file.id == involved.id &&
             (!involved.machine || (file.from && file.from->machine == involved.machine));
    };
    if (std::ranges::any_of(check.sessions, isIt)) continue;
    check.failures.push_back({CheckCause::NotVerified,
                              "session " + abbreviated(involved.id.text()) + " could not be read",
                              "Check again, and then run `tacet verify` where the evidence is kept.",
                              {},
                              involved.id});
  }
  for (const CheckedSession& session : check.sessions) {
    checkSession(session, check.failures);
    check.missing.merge(session.missing);
  }
  return check;
}

void CoverageCheck::writeMember(JsonWriter& out) const {
  out.key("check").object([&] {
    out.field("ok", ok());
    out.key("sessions").objects(sessions, [&out](const CheckedSession& checked) {
      const SessionSummary& session = checked.listed.summary;
      out.field("sessionId", session.id).field("actorId", session.actorId);
      out.fieldIfSet("machineId", session.machine).field("faults", checked.faults);
      out.field("openFindings", checked.findings.size()).field("gaps", session.gaps);
    });
    out.key("failures").objects(failures, [&out](const CheckFailure& failure) {
      out.field("cause", failure.cause).field("message", failure.message).field("remedy", failure.remedy);
      out.field("path", failure.path).field("sessionId", failure.session).field("findingId", failure.finding);
    });
  });
}

}  // namespace tacet
