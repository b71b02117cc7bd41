"""The surrogate's Bayes risk, and that the listed corners stand for all of its corners."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from .cones import extreme_rays, primitive
from .problem import Problem, dot, to_integers
from .reading import Json, array, fields, index, integer, rational, require
from .symmetry import Group, Integers
from .trees import lower_bound


class Risk:
    """B(p), the least expected loss of some points and their images, shown equal to the Bayes risk.

    Each of `pieces` is a polytope of distributions, given by rows with ⟨row, p⟩ ≥ 0. The default is the
    whole simplex. Corners are integer weights, in proportion to their distributions.
    """

    def __init__(self, problem: Problem, data: Json, pieces: Sequence[Sequence[Integers]] = ((),)) -> None:
        keys = ("generators", "blocks", "points", "corners", "floors", "dropped")
        generators, blocks, points, corners, floors, dropped = fields(data, *keys)
        self.group = Group(problem, generators, blocks)
        self.vectors = [problem.loss_vector(problem.point(point)) for point in array(points)]
        self.corners = [tuple(map(integer, array(corner, len(problem.labels)))) for corner in array(corners)]
        if any(pieces):
            self.require_no_symmetry()

        # Sorting the negated vectors downwards puts the least loss where a sorted p has the most weight.
        self._scale, negated = to_integers([[-loss for loss in vector] for vector in self.vectors])
        images = self.group.sorted_images(negated)
        require(images and all(images.values()), "the loss vectors are not invariant within the blocks")
        self._rows = sorted(
            (tuple(-entry for entry in image) for image in images), key=lambda row: (sum(row), row)
        )

        needed = dict(enumerate(sorted({point for piece in pieces for point in self._chamber_points(piece)})))
        for position, direction in (array(entry, 2) for entry in array(dropped)):
            require(integer(position) in needed, "a dropped point does not exist")
            self._require_no_corner(needed.pop(position), direction)
        listed = self.group.sorted_images(self.corners)
        require(all(listed.get(point) for point in needed.values()), "a corner is missing")

        self.values = [self.at(corner) for corner in self.corners]
        for corner, value, floor in zip(
            self.corners, self.values, array(floors, len(self.corners)), strict=True
        ):
            bound = lower_bound(problem.table, floor, problem.domain, problem.expected_loss(corner))
            require(bound >= value, "the listed points are not shown optimal at a corner")

    def at(self, weights: Integers) -> Fraction:
        ordered = self.group.blocks.sort(weights)
        return Fraction(min(dot(ordered, row) for row in self._rows), self._scale)

    def require_no_symmetry(self) -> None:
        require(not self.group.generators and not self.group.blocks.movable, "this proof cannot use symmetry")

    def _chamber_points(self, walls: Sequence[Integers]) -> list[Integers]:
        """The vertices under B over the sorted p, which form an orthant in the steps between entries."""
        blocks = self.group.blocks.blocks

        def by_steps(row: Integers) -> Integers:
            return tuple(total for block in blocks for total in accumulate(row[label] for label in block))

        roof, *others = map(by_steps, self._rows)
        cuts = [*((*by_steps(wall), 0) for wall in walls), *((*row, -1) for row in others)]
        points = []
        for ray in extreme_rays(roof, cuts):
            steps, weights = iter(ray), dict[int, int]()
            for block in blocks:
                weights.update(zip(block[::-1], accumulate([next(steps) for _ in block][::-1]), strict=True))
            points.append(primitive(weights[label] for label in sorted(weights)))
        return [point for point in points if any(point)]

    def _require_no_corner(self, point: Integers, data: Json) -> None:
        """B is linear on a segment through the point, both ways along a direction."""
        require(self.group.blocks.movable, "without blocks every point is a corner")
        entries = {
            index(label, len(point)): rational(step) for label, step in (array(e, 2) for e in array(data))
        }
        direction = [entries.get(label, 0) for label in range(len(point))]
        inside = all(point[label] for label in entries)
        require(
            any(direction) and sum(direction) == 0 and inside,
            "a dropped point's direction leaves the simplex",
        )
        ties = defaultdict(list)
        for number, block in enumerate(self.group.blocks.movable):
            for label in block:
                ties[number, point[label]].append(label)
        least = min(dot(point, row) for row in self._rows)
        optimal = [row for row in self._rows if dot(point, row) == least]
        # The optimal images of a row are its rearrangements among tied labels, and all must stay tied.
        uneven = [tie for tie in ties.values() if len({direction[label] for label in tie}) > 1]
        require(
            len({dot(direction, row) for row in optimal}) == 1
            and all(len({row[label] for label in tie}) == 1 for row in optimal for tie in uneven),
            "a dropped point may be a corner",
        )
