"""REVIEW-FIX: the findings of a code review that were fixed, and those that were skipped and are still owed."""

from phasemem.planning.extraction import findings
from phasemem.planning.extraction.findings import Fate
from phasemem.planning.extraction.source import Cuttings, Source


def read(source: Source) -> Cuttings:
    found = list(findings.findings_in(source.body))
    # A table or a list of a finding that has its own section only sums that up.
    told_in_full = {finding.id for finding in found if finding.is_section}
    kept = [finding for finding in found if finding.is_section or finding.id not in told_in_full]
    # One round may skip what the next one fixes.
    fixed = {(finding.id, finding.title) for finding in kept if finding.fate == Fate.FIXED}
    kept = [finding for finding in kept if finding.fate == Fate.FIXED or (finding.id, finding.title) not in fixed]
    return Cuttings([excerpt for finding in kept for excerpt in findings.excerpts_of(finding)])
