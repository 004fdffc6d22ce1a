"""Results in the XML that CI systems read. A scenario fails when it has changed for the worse."""

import re
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from triage.model.change import Change
from triage.model.finding import Finding, Verdict
from triage.privacy.publisher import Publisher


def junit(
    findings: Sequence[Finding], changes: Sequence[Change], errors: Mapping[str, str], publisher: Publisher
) -> bytes:
    findings = publisher.findings(findings)
    suite = ElementTree.Element("testsuite", name="version-triage", tests=str(len(findings) + len(errors)))

    def clean(text: str) -> str:
        return re.sub("[\ufffe\uffff]", "", publisher.text(text))

    def case(name: str) -> ElementTree.Element:
        return ElementTree.SubElement(suite, "testcase", classname="scenarios", name=clean(name))

    for finding in findings:
        element = case(finding.scenario)
        if worse := [
            change.text for change in changes if change.scenario == finding.scenario and change.is_worse
        ]:
            ElementTree.SubElement(element, "failure", message=clean("; ".join(worse)))
        elif finding.verdict is Verdict.INCONCLUSIVE:
            ElementTree.SubElement(element, "skipped", message=clean(finding.headline))
        ElementTree.SubElement(element, "system-out").text = clean(finding.headline)
    for name, error in errors.items():
        ElementTree.SubElement(case(name), "error", message=clean(error))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    document: bytes = ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True)
    return document
