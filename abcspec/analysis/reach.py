"""Who can reach what: the ways from a stored file to the agent, hop by hop."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from abcspec.spec.document import Pointer
from abcspec.spec.model import Spec

HOST = "the host"


class Location(NamedTuple):
    place: str
    """`HOST`, `environment NAME` or `volume NAME`."""
    path: PurePosixPath


class PathLink(NamedTuple):
    """Whatever lies under `source` also lies under `target`."""

    source: Location
    target: Location
    how: str
    at: Pointer
    writable: bool = False
    is_mount: bool = False


class ReachStep(NamedTuple):
    link: PathLink
    to: Location


class Reach:
    def __init__(self, spec: Spec, folder: Path) -> None:
        self._folder = Path(os.path.abspath(folder))
        self._links = list(self._declared_links(spec))
        self._agent_places = {f"environment {name}" for name in spec.agent_environments}

    def location(self, environment: str | None, path: str | Path) -> Location:
        if environment is None:
            return Location(HOST, PurePosixPath(os.path.normpath(self._folder / path)))
        return Location(f"environment {environment}", PurePosixPath(os.path.normpath(os.path.join("/", path))))

    def describe(self, location: Location) -> str:
        if location.place == HOST:
            inside = location.path.is_relative_to(self._folder)
            return f"{location.path.relative_to(self._folder) if inside else location.path} on {HOST}"
        return location.place if location.path == PurePosixPath("/") else f"{location.path} in {location.place}"

    def route(self, start: Location, to_write: bool = False) -> list[ReachStep] | None:
        """The shortest way to an environment of the agent's: empty if the file is there, None if there is none."""
        if start.place in self._agent_places:
            return []
        links = [link for link in self._links if link.writable or not to_write]
        # A file stored under a mount point really lies in the mount's source.
        outward = [
            PathLink(link.target, link.source, "which lies in", link.at) for link in self._links if link.is_mount
        ]
        edges = [(start, hop) for hop in _hops(start, [*links, *outward])]
        seen = {start}
        for _, hop in edges:
            if hop.to not in seen and len(seen) < 10_000:
                seen.add(hop.to)
                edges += [(hop.to, onward) for onward in _hops(hop.to, links)]
        ends = [location for location in seen if location.place in self._agent_places]
        if not ends:
            return None
        import networkx

        graph: networkx.DiGraph[Location] = networkx.DiGraph()
        graph.add_edges_from((origin, hop.to, {"hop": hop}) for origin, hop in reversed(edges))
        path = min((networkx.shortest_path(graph, start, end) for end in sorted(ends)), key=len)
        return [graph.edges[pair]["hop"] for pair in networkx.utils.pairwise(path)]

    def chain(self, start: Location, route: list[ReachStep]) -> list[str]:
        return [self.describe(start), *(f"{hop.link.how} {self.describe(hop.to)}" for hop in route)]

    def _declared_links(self, spec: Spec) -> Iterator[PathLink]:
        for environment in spec.environments:
            name = environment.name
            for copy in environment.copies:
                source, target = self.location(None, copy.source), self.location(name, copy.target)
                yield PathLink(source, target, "copied to", copy.at())
            for mount in environment.mounts:
                volume = Location(f"volume {mount.volume}", PurePosixPath("/"))
                source = self.location(None, mount.source) if mount.source else volume
                target = self.location(name, mount.target)
                yield PathLink(source, target, "mounted at", mount.at(), writable=not mount.read_only, is_mount=True)
            for index, other in enumerate(environment.reads):
                everything = self.location(other, "/")
                yield PathLink(everything, self.location(name, "/"), "readable as", environment.at("reads", index))


def _hops(origin: Location, links: list[PathLink]) -> Iterator[ReachStep]:
    for link in links:
        if link.source.place != origin.place:
            continue
        source, target = link.source.path, link.target
        if origin.path.is_relative_to(source):
            yield ReachStep(link, target._replace(path=target.path / origin.path.relative_to(source)))
        elif source.is_relative_to(origin.path):  # A part of the folder.
            yield ReachStep(link, target)
        elif matched := next((p for p in (origin.path, *origin.path.parents) if p.match(str(source))), None):
            yield ReachStep(link, target._replace(path=target.path / origin.path.relative_to(matched.parent)))
