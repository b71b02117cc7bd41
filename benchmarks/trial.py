"""One timing inside a process of its own: `python -m benchmarks.trial KIND ARGUMENT…` prints it as JSON."""

import json
import signal
import statistics
import sys
import time
from collections.abc import Callable
from fractions import Fraction

import exactpoly as ep
from benchmarks import direct, enumeration, smt
from benchmarks.problems import sized

# A quicker run is repeated, and its median taken.
_REPEAT_BELOW_SECONDS = 1
_REPEATS = 7


def _timed(
    prepare: Callable[[], object], work: Callable[[object], object], limit: float
) -> dict[str, object]:
    """Times `work` on a fresh input, so that nothing is cached. The alarm ends the process at the limit."""
    seconds = []
    while not seconds or (seconds[0] < _REPEAT_BELOW_SECONDS and len(seconds) < _REPEATS):
        given = prepare()
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, limit)
        start = time.perf_counter()
        result = work(given)
        seconds.append(time.perf_counter() - start)
        signal.setitimer(signal.ITIMER_REAL, 0)
    return {"seconds": statistics.median(seconds), "result": result}


def main(kind: str, limit: str, first: str, second: str, *rest: str) -> None:
    # Imports are not timed, for any method.
    ep.certify(ep.load("bep"), symmetry=True)
    if kind == "enumeration":
        figures = _timed(lambda: enumeration.vectors_of(first), enumeration.PROGRAMS[second], float(limit))
    else:
        work = {
            "exactpoly": ep.certify,
            "direct": lambda problem: direct.regret_constant(first, problem),
            "z3": lambda problem: smt.proves_bound(problem, Fraction(*rest)),
        }[kind]
        figures = _timed(lambda: sized(first, int(second)), work, float(limit))
    if kind == "exactpoly":
        certificate = figures["result"].certificate
        check = _timed(lambda: certificate, ep.check, float(limit))["seconds"]
        figures |= {
            "result": figures["result"].regret_constant,
            "bytes": len(certificate.to_json()),
            "check": check,
        }
    print(json.dumps(figures, default=str))


if __name__ == "__main__":
    main(*sys.argv[1:])
