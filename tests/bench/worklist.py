"""What priorities and notes cost a ledger of ten million keys."""

import os
import subprocess

from measure import BUILD, Setup


def worklist(setup: Setup) -> None:
    keys = 10 * setup.keys
    run = subprocess.run([BUILD / "tests" / "tst_worklist", "aLargeLedgerWithManyNotes"], capture_output=True,
                         text=True, check=True, env=os.environ | {"KEYCLEAVE_BENCH_KEYS": str(keys)})
    print(f"{keys:,} synthetic keys:")
    for line in run.stdout.splitlines():
        if "measured: " in line:
            print("  " + line.partition("measured: ")[2])
