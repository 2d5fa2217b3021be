"""What dvc.yaml calls: `python src/run.py STAGE [ARGUMENT...]`.

Run as a script, this puts the `src` folder beside it first on the import path. An experiment in
a temporary copy of the project so runs its own code, not the installed package.
"""

import os
import sys
from importlib import import_module

from bearing_rul.runtime.exit import exit_with_message
from bearing_rul.runtime.garbage import collect_less_often
from bearing_rul.runtime.parallel import worker_count

if __name__ == "__main__":
    collect_less_often()
    stage, *arguments = sys.argv[1:]
    with exit_with_message():
        if worker_count() == 1:  # jobs then run in this process, and must round as in a worker
            os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        import_module(f"bearing_rul.stages.{stage}").main(*arguments)
