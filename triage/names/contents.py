"""The vocabularies of all of a release's modules, made from those of the release before where a file is the same."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from triage.model.lifetimes import BORROWED, LETTERS, ORPHANED, YES, with_ancestors
from triage.model.symbol import Symbol
from triage.names.homes import at_the_top
from triage.names.lookup import look_up
from triage.names.vocabulary import Callee, Place, Shape, Vocabulary
from triage.names.whole import WholeFiles, WholeModules
from triage.releases.sdists import Sdist
from triage.releases.wheels import Wheel


class Body(NamedTuple):
    attributes: Mapping[str, str]
    bases: list[str]


class Contents:
    def __init__(
        self, archive: Wheel | Sdist, tops: Collection[str], position: int, before: "Contents | None"
    ) -> None:
        self.position, self._tops = position, tops
        modules = WholeModules(WholeFiles(archive, tops, before.modules.read if before else {}))
        self.modules: WholeModules = modules
        self.vocabularies: dict[str, Vocabulary] = {}
        self._sources: dict[str, object] = {}
        listed = list(filter(None, map(modules.get, sorted(modules.names))))
        for module in listed:
            name, stub = module.name, module.stub
            self._sources[name] = modules.read.get(module.path), stub and modules.read.get(stub.path)
            old = before.vocabularies.get(name) if before else None
            is_same = before and before._sources.get(name) == self._sources[name]
            self.vocabularies[name] = old if old and is_same else Vocabulary(modules, module, old)
        # A base may have moved to another file, while the file that names it stayed the same.
        for module in listed:
            known = self.vocabularies[module.name]
            if not all(self.shape(base) for bases in known.bases.values() for base in bases):
                self.vocabularies[module.name] = Vocabulary(modules, module, known)
        self._offered: dict[str, Mapping[str, str]] = {}

    def shape(self, place: Place) -> Shape | None:
        known = self.vocabularies.get(place[0])
        return known.shapes.get(place[1]) if known else None

    def letter(self, symbol: Symbol | None) -> str:
        """None stands for a keyword of a function that is not there."""
        if not symbol:
            return ORPHANED
        found = LETTERS[look_up(self.modules, symbol).presence]
        known = self.vocabularies.get(symbol.module) if symbol.kind == "name" else None
        return BORROWED if found == YES and known and known.names.get(symbol.name) == BORROWED else found

    @cached_property
    def _inside(self) -> dict[str, list[str]]:
        inside = defaultdict(list)
        for name in self.vocabularies:
            inside[name.rpartition(".")[0]].append(name)
        return inside

    def offered(self, module: str) -> Mapping[str, str]:
        """Its own words, and those that may reach it from other files."""
        if module not in self._offered and (own := self.vocabularies.get(module)):
            self._offered[module] = own.names
            more = dict.fromkeys((each.rpartition(".")[2] for each in self._inside.get(module, ())), "module")
            for star in own.stars:
                more |= {name: f"*{how}" for name, how in self.offered(star).items() if name[0] != "_"}
            if own.gathered:
                more |= dict.fromkeys(self._listed_under(own.gathered.replace("/", ".")), "listed")
            if more:
                self._offered[module] = {
                    **own.names,
                    **{n: how + own.names.get(n, "") for n, how in more.items()},
                }
        return self._offered.get(module, {})

    def _listed_under(self, module: str) -> Iterator[str]:
        found = self.modules.get(module)
        yield from self.modules.read[found.path].listed if found and found.path in self.modules.read else ()
        for each in self._inside.get(module, ()):
            yield from self._listed_under(each)

    @cached_property
    def holders(self) -> dict[Place, str]:
        """What each class and function is called in `Lifetimes`."""
        namesakes = defaultdict(list)
        for module, known in self.vocabularies.items():
            for name in known.shapes:
                namesakes[name].append((module, name))
        holders: dict[Place, str] = {}
        for name, places in namesakes.items():
            meant = self._at_the_top(name) if places[1:] else places[0]
            holders |= {each: name if each == meant else ":".join(each) for each in places}
        return holders

    def _at_the_top(self, name: str) -> Place | None:
        """None too where two of the package's top modules mean different things by it."""
        homes = at_the_top(self.modules, name, [each for each in self._tops if name in self.offered(each)])
        return (next(iter(homes)), name) if len(homes) == 1 else None

    @cached_property
    def places(self) -> dict[str, Place]:
        return {holder: place for place, holder in self.holders.items()}

    def _bases(self, place: Place) -> list[Place]:
        return [each for each in self.vocabularies[place[0]].bases[place[1]] if each in self.holders]

    def body_of(self, holder: str) -> Body | None:
        """None for what is no class."""
        shape = self.shape(place) if (place := self.places.get(holder)) else None
        if not (place and shape and shape.attributes is not None):
            return None
        return Body(shape.attributes, [self.holders[each] for each in self._bases(place)])

    def callees(self, holder: str) -> Mapping[str, Callee]:
        """A dataclass is called with its bases' fields too."""
        if not ((place := self.places.get(holder)) and (shape := self.shape(place))):
            return {}
        if not shape.takes_its_fields:
            return shape.callees
        lineage = with_ancestors(place, self._bases)
        fields = frozenset[str]().union(*(each.fields for each in map(self.shape, lineage) if each))
        return {**shape.callees, "": Callee(fields, frozenset(), 0)}
