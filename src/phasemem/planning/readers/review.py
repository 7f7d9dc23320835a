"""REVIEW: the findings that it marks as fixed or as put off. An open finding's fix is only a suggestion."""

import re
from dataclasses import replace

from phasemem.patterns import regex
from phasemem.planning.extraction import findings
from phasemem.planning.extraction.findings import Fate, ReviewFinding
from phasemem.planning.extraction.source import Cuttings, Source

_RESOLUTION = regex(r"\W*(?:resolution|remediation|dispositions?|fixes applied|applied fixes)\b", re.I)


def read(source: Source) -> Cuttings:
    found = list(findings.findings_in(source.body))
    in_full = {finding.id for finding in found if finding.is_section}
    verdicts = {finding.id: finding for finding in found if _settles_this_review(finding)}
    kept = []
    for finding in found:
        if finding.is_section and finding.fate == Fate.OPEN and finding.id in verdicts:
            kept.append(_settled(finding, verdicts[finding.id]))
        elif finding.is_section or finding.id not in in_full:
            kept.append(finding)
    return Cuttings([excerpt for finding in kept for excerpt in findings.excerpts_of(finding)])


def _settles_this_review(finding: ReviewFinding) -> bool:
    """Each round numbers its findings anew, so any other "WR-01 is fixed" may be about an earlier round's WR-01."""
    return not finding.is_section and finding.fate != Fate.OPEN and any(map(_RESOLUTION.match, finding.headings))


def _settled(finding: ReviewFinding, verdict: ReviewFinding) -> ReviewFinding:
    return replace(finding, fate=verdict.fate, outcome=verdict.outcome or verdict.title)
