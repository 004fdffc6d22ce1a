"""Why requirements do not install: the failing package's releases, the tools that build it, and Python."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.model.finding import Axis, Option
from triage.model.observation import Outcome, Readings
from triage.model.pins import PYTHON, name_of, with_pins
from triage.oracle.loop import together
from triage.oracle.unresolved import UnresolvedLocker
from triage.questions.axis import AxisPlan, search_axes, search_axis
from triage.questions.fixes import Fixes
from triage.questions.inquiry import Inquiry

_MOST_PACKAGES = 4


class InstallationSearch:
    def __init__(self, inquiry: Inquiry, locker: UnresolvedLocker) -> None:
        seen = inquiry.oracle.judge.sighting and inquiry.oracle.judge.sighting.observation
        self._seen, self._log = (seen.readings, seen.log.lower()) if seen else (Readings(), "")
        self._failing = {
            name: Version(version) for name, version in self._seen.not_installed.items() if version
        }
        self._base = inquiry.base
        for name, version in self._failing.items():
            self._base = locker.pinning(self._base, name, version)
        self._inquiry, self._locker = replace(inquiry, base=self._base), locker

    def named_axes(self, plans: Sequence[AxisPlan]) -> list[Axis]:
        tools = [plan for plan in plans if plan.package in self._seen.build_tools.keys() - self._base.pins]
        found = search_axes(self._inquiry, [plan for plan in plans if plan not in tools])
        return [*found, *map(self._tool_axis, tools)]

    def axes(self) -> list[Axis]:
        """Those that have a boundary, and the failing package's in any case."""
        asked = set(map(name_of, self._base.active))
        failing = [name for name in self._seen.not_installed if name in asked][:_MOST_PACKAGES]
        axes = search_axes(
            self._inquiry, [AxisPlan(n) for n in (*failing, PYTHON) if n not in self._inquiry.holds]
        )
        if tool := next((axis for axis in map(self._tool_axis, self._tools()) if axis.has_boundary), None):
            axes.append(tool)
        axes.sort(key=lambda axis: axis.package == PYTHON)
        return [axis for axis in axes if axis.has_boundary or axis.package in failing[:1]]

    def options(self, axes: Sequence[Axis]) -> list[Option]:
        options = Fixes(self._inquiry).options([axis for axis in axes if not axis.is_build_tool])
        for axis in (axis for axis in axes if axis.is_build_tool):
            found = Fixes(self._with_tool(axis.package)).options([axis])
            options += [self._building_with(axis.package, option) for option in found]
        return [self._whole(each) for each in sorted(options, key=lambda option: PYTHON in option.changes)]

    def _whole(self, option: Option) -> Option:
        """A new interpreter starts empty, so it needs the requirements that are no pins too."""
        loose = [str(each) for each in self._base.requirements if name_of(each) not in self._base.pins]
        is_needed = loose and PYTHON in option.changes
        return replace(option, command=f"{option.command} {shlex.join(loose)}") if is_needed else option

    def _building_with(self, tool: str, option: Option) -> Option:
        pin, file = f"{tool}=={option.changes[tool]}", "build-constraints.txt"
        wanted = map(str, with_pins((), self._failing))
        install = shlex.join(["uv", "pip", "install", "--build-constraints", file, *wanted])
        description = (
            f"Build {' and '.join(self._failing)} with {tool} {option.changes[tool]}, then install the rest"
        )
        # No version of what is installed changes.
        return replace(
            option, changes={}, command=f"echo {pin} >> {file} && {install}", description=description
        )

    def _with_tool(self, tool: str) -> Inquiry:
        locker = self._locker.building_with(tool)
        base = locker.pinning(self._base, tool, Version(self._seen.build_tools[tool]))
        return replace(self._inquiry, oracle=replace(self._inquiry.oracle, locker=locker), base=base)

    def _tool_axis(self, plan: AxisPlan) -> Axis:
        return replace(search_axis(self._with_tool(plan.package), plan), is_build_tool=True)

    def _tools(self) -> Iterator[AxisPlan]:
        """Those with an older release that changes the outcome. A fix comes first, then a name in the error."""
        movable = [tool for tool in self._seen.build_tools if tool not in self._inquiry.holds]
        tried = {tool: older for tool in movable if (older := self._older(tool))}
        shown = dict(zip(tried, together(lambda tool: self._outcomes(tool, tried[tool]), tried), strict=True))
        error = (self._seen.build_error or "").lower()
        for tool in sorted(
            shown, key=lambda n: (Outcome.PASS not in shown[n], n not in error, n not in self._log)
        ):
            if shown[tool] != {Outcome.BUG}:
                yield AxisPlan(tool, SpecifierSet(f">={min(tried[tool])}"), first=tried[tool][:1])

    def _outcomes(self, tool: str, versions: Sequence[Version]) -> set[Outcome]:
        """Up to the first that builds."""
        inquiry, seen = self._with_tool(tool), set[Outcome]()
        for version in versions:
            if Outcome.PASS not in seen:
                seen.add(
                    inquiry.oracle.outcome(
                        inquiry.cell({tool: version}), f"built with {tool} {version}"
                    ).outcome
                )
        return seen

    def _older(self, tool: str) -> list[Version]:
        """The last of the major version before, and the newest of the failing release's day or else the oldest."""
        index, used = self._locker.index, Version(self._seen.build_tools[tool])
        usable = [
            each
            for each in index.releases(tool)
            if each.is_stable and each.version < used and not each.python_needed(self._base.python.version)
        ]
        day = index.day_after(self._failing)
        before = [each.version for each in usable if each.version.major < used.major]
        then = [each.version for each in usable if day and each.uploaded and each.uploaded < day]
        return list(dict.fromkeys([*before[-1:], *(then[-1:] or [each.version for each in usable[:1]])]))
