"""The checker as a program. It exits with 0 for a valid certificate, 1 for another, 2 for no file."""

import argparse
import json
import sys
from pathlib import Path

from . import DIGIT_LIMIT, Verdict, check
from .display import describe


def summary(verdict: Verdict) -> dict[str, object]:
    return {"valid": verdict.valid, "claim": verdict.claim, "reason": verdict.reason}


def report(verdict: Verdict) -> list[str]:
    if verdict.problem is None:
        return [f"REJECTED: {verdict.reason}"]
    return [*describe(verdict.problem), f"VALID: {json.dumps(verdict.claim)}"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Check an exactpoly certificate.")
    parser.add_argument("certificate", type=Path)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    arguments = parser.parse_args()
    sys.set_int_max_str_digits(DIGIT_LIMIT)
    try:
        verdict = check(arguments.certificate.read_bytes())
    except OSError as error:
        parser.error(f"{arguments.certificate}: cannot be read: {error.strerror}")
    text = json.dumps(summary(verdict)) if arguments.json else "\n".join(report(verdict))
    sys.stdout.buffer.write(text.encode(errors="backslashreplace") + b"\n")
    sys.exit(0 if verdict.valid else 1)


if __name__ == "__main__":
    main()
