"""`bearing-rul trust`."""

from argparse import Namespace

from bearing_rul.copies import project_here, trust
from bearing_rul.core.errors import InputError


def main(arguments: Namespace) -> None:
    project = project_here()
    if project is None:
        raise InputError("this folder is in no project: there is no dvc.yaml with src/bearing_rul")
    trust(project)
    print(f"In {project}, bearing-rul and `import bearing_rul` now run the code in src/")
