"""The plan check: what memory has to say against a phase's PLANs. Advice only, and silent when unsure."""

from itertools import islice

from phasemem import guard
from phasemem.checkout.project import Project
from phasemem.memory.checks.dropped import dropped
from phasemem.memory.checks.outdated import outdated
from phasemem.memory.checks.plans import plans_of
from phasemem.memory.checks.relapses import relapses
from phasemem.memory.checks.troubled import troubled
from phasemem.memory.history.earlier import Before
from phasemem.memory.history.knowledge import Knowledge
from phasemem.model import Finding, Phase
from phasemem.text.repeats import Said

MOST_FINDINGS = 10
_MOST_OF_A_KIND = 4
#: So many outdated decisions come before the findings of other kinds, and the rest after them.
_OUTDATED_FIRST = 6


def check(project: Project, view: Knowledge, phase: Phase) -> list[Finding]:
    plans = list(plans_of(project, view, phase))
    if not plans:
        return []
    before = Before(view, phase)
    of_decisions = list(outdated(view, before, phase, plans))
    said = Said()
    of_faults = list(islice(relapses(view, before, plans, said), _MOST_OF_A_KIND))
    findings = [
        *of_decisions[:_OUTDATED_FIRST],
        *of_faults,
        *list(dropped(view, before, phase, plans))[:_MOST_OF_A_KIND],
        *list(troubled(before, plans, said))[: max(_MOST_OF_A_KIND - len(of_faults), 0)],
        *of_decisions[_OUTDATED_FIRST:],
    ]
    return [finding for finding in findings if not guard.credential(finding.message)][:MOST_FINDINGS]
