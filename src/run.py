"""What dvc.yaml calls: `python src/run.py STAGE [ARGUMENT...]`.

Run as a script, this puts the `src` folder beside it first on the import path. An experiment in
a temporary copy of the project so runs its own code, not the installed package.
"""

import os
import sys
from importlib import import_module

from bearing_rul.runtime.exit import exit_with_message
from bearing_rul.runtime.garbage import collect_less_often
from bearing_rul.runtime.parallel import ONE_THREAD

if __name__ == "__main__":
    collect_less_often()
    os.environ.update(ONE_THREAD)  # before any library reads it
    stage, *arguments = sys.argv[1:]
    with exit_with_message():
        import_module(f"bearing_rul.stages.{stage}").main(*arguments)
