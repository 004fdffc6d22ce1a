"""Why requirements do not install: the failing package's releases, the tools that build it, and Python."""

import shlex
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.advise import Advisor
from triage.engine.axis import AxisPlan, search_axis
from triage.engine.drive import together
from triage.engine.prober import Prober
from triage.engine.question import Question
from triage.envs.baseline import Baseline
from triage.envs.unresolved import UnresolvedLocks
from triage.model.finding import Axis, Option
from triage.model.observation import Outcome, Readings
from triage.model.pins import PYTHON, name_of, with_pins
from triage.releases.evidence import Evidence

_MOST_PACKAGES = 4


class InstallationSearch:
    def __init__(
        self, prober: Prober, locks: UnresolvedLocks, evidence: Evidence, base: Baseline, question: Question
    ) -> None:
        self._prober, self._locks, self._evidence, self._question = prober, locks, evidence, question
        seen = prober.sighting and prober.sighting.observation
        self._seen, self._log = (seen.readings, seen.log.lower()) if seen else (Readings(), "")
        for name, version in self._seen.not_installed.items():
            base = locks.pinning(base, name, Version(version)) if version else base
        self._base = base

    def axes(self, plans: Sequence[AxisPlan], known: Sequence[Axis]) -> list[Axis]:
        """Those that the user named, or else those that have a boundary, and the failing package's in any case."""
        question, base = self._question, self._base
        search = partial(search_axis, self._prober, self._locks, self._evidence, base, known=known)
        if question.packages:
            tools = [plan for plan in plans if plan.package in self._seen.build_tools.keys() - base.pins]
            found = together(search, [plan for plan in plans if plan not in tools])
            return [*found, *(self._tool_axis(plan, known) for plan in tools)]
        asked = set(map(name_of, base.active))
        failing = [name for name in self._seen.not_installed if name in asked][:_MOST_PACKAGES]
        plan = partial(AxisPlan, holds=question.holds, full=question.full, prereleases=question.prereleases)
        axes = together(search, [plan(name) for name in (*failing, PYTHON) if name not in question.holds])
        tools_axes = (self._tool_axis(each, known) for each in self._tools())
        tool = next((axis for axis in tools_axes if axis.has_boundary), None)
        ordered = sorted([*axes, *filter(None, [tool])], key=lambda axis: axis.package == PYTHON)
        return [axis for axis in ordered if axis.has_boundary or axis.package in failing[:1]]

    def options(self, axes: Sequence[Axis]) -> list[Option]:
        holds, packages = self._question.holds, [axis for axis in axes if not axis.is_build_tool]
        options = Advisor(self._prober, self._locks, self._base, holds, True).options(packages)
        for axis in (axis for axis in axes if axis.is_build_tool):
            for option in Advisor(self._prober, *self._with_tool(axis.package), holds, True).options([axis]):
                options.append(self._building_with(axis.package, option))
        return [self._whole(each) for each in sorted(options, key=lambda option: PYTHON in option.changes)]

    def _whole(self, option: Option) -> Option:
        """A new interpreter starts empty, so it needs the requirements that are no pins too."""
        loose = [str(each) for each in self._base.requirements if name_of(each) not in self._base.pins]
        is_needed = loose and PYTHON in option.changes
        return replace(option, command=f"{option.command} {shlex.join(loose)}") if is_needed else option

    def _building_with(self, tool: str, option: Option) -> Option:
        pin, file = f"{tool}=={option.changes[tool]}", "build-constraints.txt"
        failing = {name: Version(version) for name, version in self._seen.not_installed.items() if version}
        wanted = map(str, with_pins((), failing))
        install = shlex.join(["uv", "pip", "install", "--build-constraints", file, *wanted])
        description = (
            f"Build {' and '.join(failing)} with {tool} {option.changes[tool]}, then install the rest"
        )
        # No version of what is installed changes.
        return replace(
            option, changes={}, command=f"echo {pin} >> {file} && {install}", description=description
        )

    def _with_tool(self, tool: str) -> tuple[UnresolvedLocks, Baseline]:
        locks = copy(self._locks)
        locks.build_tool = tool
        return locks, locks.pinning(self._base, tool, Version(self._seen.build_tools[tool]))

    def _tool_axis(self, plan: AxisPlan, known: Sequence[Axis]) -> Axis:
        locks, base = self._with_tool(plan.package)
        return replace(
            search_axis(self._prober, locks, self._evidence, base, plan, known), is_build_tool=True
        )

    def _tools(self) -> Iterator[AxisPlan]:
        """Those with an older release that changes the outcome. A cure comes first, then a name in the error."""
        tried = {
            tool: older
            for tool in self._seen.build_tools
            if tool not in self._question.holds and (older := self._older(tool))
        }

        def outcomes(tool: str) -> set[Outcome]:
            locks, base = self._with_tool(tool)
            seen: set[Outcome] = set()
            for version in tried[tool]:
                if Outcome.PASS not in seen:
                    lock = locks.vary(base, {**self._question.holds, tool: version})
                    seen.add(self._prober.result(lock, f"built with {tool} {version}").outcome)
            return seen

        shown = dict(zip(tried, together(outcomes, tried), strict=True))
        error = (self._seen.build_error or "").lower()
        for tool in sorted(
            shown, key=lambda n: (Outcome.PASS not in shown[n], n not in error, n not in self._log)
        ):
            if shown[tool] != {Outcome.BUG}:
                window = SpecifierSet(f">={min(tried[tool])}")
                yield AxisPlan(tool, window, self._question.holds, first=tried[tool][:1])

    def _older(self, tool: str) -> list[Version]:
        """The last of the major version before, and the newest of the failing release's day or else the oldest."""
        index, used = self._locks.index, Version(self._seen.build_tools[tool])
        usable = [
            each
            for each in index.releases(tool)
            if each.is_stable and each.version < used and not each.python_needed(self._base.python.version)
        ]
        day = index.day_after({n: Version(v) for n, v in self._seen.not_installed.items() if v})
        before = [each.version for each in usable if each.version.major < used.major]
        then = [each.version for each in usable if day and each.uploaded and each.uploaded < day]
        return list(dict.fromkeys([*before[-1:], *(then[-1:] or [each.version for each in usable[:1]])]))
