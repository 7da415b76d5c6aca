"""Fuzzes each parser, guided by coverage, then looks for inputs whose cost outgrows their size."""

import argparse
import gc
import os
import sys
import time
import traceback
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["seed_agents"]):
    from seed_agents.protocol import cbor
    from seed_agents.protocol.errors import Malformed
    from tests.fuzz.mutations import mutated, swollen
    from tests.fuzz.targets import TARGETS

SMALL, LARGE = 4000, 32_000
WORST_GROWTH = 3 * LARGE / SMALL
NOTICEABLE_SECONDS = 0.05


def packed(value):
    return (
        cbor.encode(value) if isinstance(value, dict) else value.encode() if isinstance(value, str) else value
    )


def unpacked(data, like):
    if not isinstance(like, dict):
        return data.decode(errors="replace") if isinstance(like, str) else data
    try:
        value = cbor.decode(data)
    except Malformed:
        return like
    return value if isinstance(value, dict) else like


class Campaign:
    def __init__(self, name, seconds, seed):
        self.name, self.target, self.seconds, self.seed = name, TARGETS[name], seconds, seed
        self.like, self.inputs, self.findings = self.target.samples[0], 0, {}

    def run(self, corpus):
        """Ends the process, as libFuzzer cannot return."""
        dice = Random(self.seed)
        while time.process_time() < self.seconds / 3:
            self.measure(dice.choice(self.target.samples), dice.random())
        self.until = time.process_time() + self.seconds * 2 / 3
        for number, sample in enumerate(self.target.samples):
            Path(corpus, str(number)).write_bytes(packed(sample))
        options = [f"-seed={self.seed}", "-max_len=12000", "-timeout=60", "-verbosity=0", corpus]
        atheris.Setup([sys.argv[0], *options], self.take, custom_mutator=self.mutate)
        atheris.Fuzz()

    def mutate(self, data, most, seed):
        if seed % 2:
            return atheris.Mutate(data, most)
        return packed(mutated(unpacked(data, self.like), Random(seed)))[:most]

    def take(self, data):
        self.feed(unpacked(data, self.like))
        if time.process_time() > self.until:
            print(f"{self.name}: {self.inputs} inputs, {len(self.findings)} findings", flush=True)
            for what, value in self.findings.items():
                print(f"  {what}\n    {value!r:.600}", flush=True)
            os._exit(bool(self.findings))

    def feed(self, value):
        """Returns the CPU-seconds that it took."""
        self.inputs += 1
        began = time.process_time()
        try:
            self.target.feed(value)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "seed_agents" in frame.filename] or frames
            what = f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}"
            self.findings[what] = min(self.findings.get(what, value), value, key=lambda each: len(repr(each)))
        return time.process_time() - began

    def measure(self, sample, seed):
        small, large = (swollen(sample, Random(seed), size) for size in (SMALL, LARGE))
        bound = max(NOTICEABLE_SECONDS, WORST_GROWTH * self.feed(small))
        # Twice, as a first use or a garbage collection is slow too.
        if self.feed(large) > bound and (seconds := self.feed(large)) > bound:
            self.findings[f"{seconds:.2f} s at size {LARGE}, from"] = swollen(sample, Random(seed), 40)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=3, help="CPU-seconds for each target.")
    parser.add_argument("--seed", type=int, default=1)
    options, failed = parser.parse_args(), False
    # Or each collection in a child would copy the whole heap, and pass for a slow input.
    gc.freeze()
    for name in options.targets:
        with TemporaryDirectory() as corpus:
            if not (child := os.fork()):
                Campaign(name, options.seconds, options.seed).run(corpus)
            failed |= os.waitpid(child, 0)[1] != 0
    sys.exit(failed)


if __name__ == "__main__":
    main()
