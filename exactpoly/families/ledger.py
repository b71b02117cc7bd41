"""The record of a proof in progress: each statement that z3 has confirmed, with its script."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from exactpoly.analysis.run import OutOfTime
from exactpoly.errors import Undecided
from exactpoly.families.blocks import Expansion, layouts, marks_in
from exactpoly.families.listings import Outside, Universe
from exactpoly.families.notation import related, written
from exactpoly.families.proof import ProofCase
from exactpoly.families.ranges import Range
from exactpoly.families.solver import Solver, Unsatisfiable
from exactpoly.families.terms import FALSE, TRUE, Node, Num, both, conjuncts


@dataclass(frozen=True)
class Statement:
    """In the range, the assumptions imply the conclusion: a formula, or a comparison kept in two sides."""

    kind: str
    title: str
    assumptions: Node
    conclusion: Node | tuple[Num, str, Num]
    blocks: tuple[str, ...] = ()

    @property
    def violation(self) -> Node:
        if isinstance(self.conclusion, Node):
            return self.assumptions & ~self.conclusion
        left, relation, right = self.conclusion
        return self.assumptions & {">=": left < right, ">": left <= right, "<=": left > right}[relation]


class Failure(Outside):
    """A statement that is false somewhere in the range. That is a place to look, not a refutation."""

    def __init__(self, statement: Statement) -> None:
        super().__init__(f"this step does not hold throughout the range: {statement.title}")
        self.violation = statement.violation


class Ledger:
    def __init__(self, scope: Range, solver: Solver) -> None:
        self.range = scope
        self.solver = solver
        self.outline: list[str] = []
        self._proved: dict[Node, tuple[Statement, str]] = {}

    def establish(self, statement: Statement) -> None:
        """Prove a statement, or raise `Failure` or `Undecided`."""
        violation = statement.violation
        if violation == FALSE or violation in self._proved:
            return
        try:
            answer = self.solver.decide([self.range.condition, violation])
        except OutOfTime:
            raise
        except Undecided as error:
            raise Undecided(f"{error}: {statement.title}") from None
        if not isinstance(answer, Unsatisfiable):
            raise Failure(statement)
        self._proved[violation] = statement, answer.script

    def require(self, title: str, formula: Node) -> None:
        """Prove a condition on the parameters."""
        self.establish(Statement("hypothesis", title, TRUE, formula))

    def always(self, universe: Universe, title: str, formula: Node) -> None:
        """Prove a formula that is free of u, however its indices and sets lie."""
        for layout in layouts(universe, marks_in(formula)):
            self.establish(Statement("hypothesis", title, layout.facts, Expansion(layout)(formula)))

    def shows(self, universe: Universe, title: str, formula: Node) -> bool:
        try:
            self.always(universe, title, formula)
        except Failure:
            return False
        return True

    def include(self, other: "Ledger") -> None:
        """Take over a proof about a part of the range."""
        pins = ", ".join(f"{n} = {x}" for n, x in other.range.settings.items() if n in self.range.variables)
        for statement, script in other._proved.values():
            assumptions = both([other.range.condition, statement.assumptions])
            title = f"{pins}: {statement.title}" if pins else statement.title
            moved = Statement(statement.kind, title, assumptions, statement.conclusion, statement.blocks)
            self._proved[Node("part", pins, moved.violation)] = moved, script
        self.outline += [line for line in other.outline if line not in self.outline]

    def written_out(self) -> tuple[Sequence[ProofCase], dict[str, str]]:
        counts: Counter[str] = Counter()
        cases, scripts = [], {}
        for statement, script in self._proved.values():
            counts[statement.kind] += 1
            name, goal = f"{statement.kind}-{counts[statement.kind]:03}", statement.conclusion
            conclusion = written(goal) if isinstance(goal, Node) else related(*goal)
            assumptions = tuple(map(written, conjuncts(statement.assumptions)))
            cases.append(ProofCase(name, statement.title, statement.blocks, assumptions, conclusion))
            comments = [statement.title, *statement.blocks, "The expected answer is unsat."]
            scripts[name] = "".join(f"; {ascii(line)[1:-1]}\n" for line in comments) + script
        return cases, scripts
