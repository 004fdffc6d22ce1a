"""The same words are not enough, unless they are this bug's alone. Frames or versions must then agree."""

import re
from collections.abc import Iterable

from triage.findings.rules import Cases, Facts, Rule, all_of, any_of, has, is_in, no
from triage.findings.signature import Signature, is_in_a_package, module_of
from triage.findings.wordings import Certainty, callee, of_the_class
from triage.model.observation import Raised

# A name in quotes or with an underscore. "index out of range" could come from anywhere.
_NAMES_SOMETHING = r"""['"`][A-Za-z_][\w.]*['"`]|\w_\w"""
# A package that lies outside any installation, or one of Python's own hints at that.
_SHADOWED = (
    r"from '\w+' \((?![^()]*(?:-packages|\b[lL]ib[/\\]))(?:[/~]|\w:)[^()]*\.py\)"
    r"|partially initialized module|consider renaming|is not a package"
)


def traceback_facts(error: Raised, known: Signature) -> Facts:
    """Its own frames are those in the bug's packages."""
    pasted = [(frame.file, frame.function) for frame in error.frames if is_in_a_package(frame.file)]
    own = [each for each in pasted if module_of(each[0]) in known.modules]
    return {
        "traceback": [f"{frame.file} {frame.source}".lower().replace("_", "-") for frame in error.frames],
        "modules": [module_of(file) for file, _ in pasted],
        "last module": [module_of(file) for file, _ in pasted[-1:]],
        "last own files": [file for file, _ in own[-2:]],
        "last own file": [file for file, _ in own[-1:]],
        "last own function": [function for _, function in own[-1:]],
    }


def from_another_caller(known: Signature) -> Rule:
    return all_of(bool(known.provider), has("traceback"), no(is_in("modules", known.caller_modules)))


def confirmation(known: Signature) -> Cases[Certainty | None]:
    ours = [each for each in known.frames if module_of(each[0]) in known.modules]
    files = [file for file, _ in ours[-2:]]
    same_place = any_of(is_in("last own files", files[-1:]), is_in("last own file", files))
    functions = {function for _, function in ours[-1:]} - {"<module>"}
    same_function = all_of(is_in("last own file", files[-1:]), is_in("last own function", functions))
    familiar = {*known.modules, *(module_of(file) for file, _ in known.frames)}
    elsewhere = all_of(has("modules"), no(is_in("modules", familiar)))
    other_place = any_of(elsewhere, all_of(bool(ours), has("last own file"), no(same_place)))
    is_alike, is_unsettled = is_in("words", ["alike"]), is_in("standing", ["unknown", "absent"])
    is_vague = no(has("message", _NAMES_SOMETHING))
    return [
        (all_of(is_alike, any_of(elsewhere, is_in("standing", ["absent", "good"]))), None),
        (all_of(is_alike, is_in("standing", ["affected", "inferred"])), "same"),
        (is_alike, "alike"),
        (all_of(is_in("standing", ["absent"]), no(same_place)), None),
        # A file of the user's may have the package's name.
        (
            not any(re.search(_SHADOWED, text) for _, text in known.errors) and has("message", _SHADOWED),
            "alike",
        ),
        (_speaks_for_itself(known), "same"),
        (all_of(other_place, _weighs(known, 1)), "alike"),
        (other_place, None),
        (all_of(is_unsettled, _is_another_function(known)), "alike"),
        (any_of(no(is_unsettled), same_function), "same"),
        (all_of(is_vague, same_place), "alike"),
        (is_vague, None),
        (any_of(same_place, is_in("packages", known.modules)), "same"),
        (True, "alike"),
    ]


def _is_another_function(known: Signature) -> Rule:
    """A declared symptom may leave the function open. Many classes have one of the same everyday name."""
    called = (callee(text) for _, text in known.errors)
    fits = (all_of(is_in("function", [name]), "_" in name or of_the_class(owner)) for owner, name in called)
    return all_of(has("function"), no(any_of(*fits)))


def _weighs(known: Signature, least: int) -> Rule:
    """What the bug's words prove, less for what this wording of them leaves open."""
    has_no_class = all_of(has("function"), no(has("owner")))
    had_one = any(callee(text).owner for _, text in known.errors)
    return all_of(
        known.weight >= least,
        no(_is_another_function(known)),
        no(all_of(had_one, has_no_class, no(has("function", "_")))),
        any_of(known.weight > least, no(all_of(has_no_class, is_in("function", ["__init__"])))),
    )


def _speaks_for_itself(known: Signature) -> Rule:
    called = [module for module in known.modules if module not in known.caller_modules]
    owners = (callee(text).owner for _, text in known.errors)
    classes = [owner.lower() for owner in owners if owner and not owner.istitle()]
    is_mentioned = bool(called or classes) and has("traceback", _either([*called, *classes]))
    spelled = _either(known.modules).replace("-", "_")
    names_a_module = bool(known.modules) and has("message", rf"(?i)'(?:{spelled})(?:\.[\w.]*)?'")
    # Another package may have a class of the same name, and then its code is where the error is raised.
    is_raised_there = all_of(
        bool(known.frames) and module_of(known.frames[-1][0]) in called, no(has("function"))
    )
    return all_of(
        _weighs(known, 1),
        any_of(
            no(has("traceback")),
            names_a_module,
            all_of(
                is_raised_there,
                any_of(is_in("last module", called), all_of(no(has("modules")), is_mentioned)),
            ),
            all_of(no(is_raised_there), any_of(_weighs(known, 2), is_mentioned)),
        ),
    )


def _either(words: Iterable[str]) -> str:
    return "|".join(re.sub(r"[^\w-]", ".", each) for each in sorted(set(words)))
