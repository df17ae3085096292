"""Lint's findings as they may be published."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from abcspec._util.phrases import one_line
from abcspec.audit.masking import Mask
from abcspec.lint.findings import Finding
from abcspec.lint.identity import fingerprint


def shared_findings(findings: Iterable[Finding], mask: Mask) -> list[Finding]:
    """Without source lines or answers."""
    # Thousands of task folders share a few sentences.
    prose, message = cache(mask.prose), cache(mask.message)

    def shared(finding: Finding) -> Finding:
        clean = prose if finding.evidence == "declared" else message
        return replace(
            finding,
            known_as=fingerprint(finding),
            masked_message=one_line(clean(finding.masked_message)),
            message=one_line(clean(finding.message if mask.shows_answers else finding.masked_message)),
            help=message(finding.help),
            source_line="",
            chain=tuple(map(message, finding.chain)),
            waiver=finding.waiver and prose(finding.waiver),
            sites=tuple(site._replace(excerpt="", chain=tuple(map(message, site.chain))) for site in finding.sites),
        )

    return list(map(shared, findings))
