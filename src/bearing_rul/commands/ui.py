"""`bearing-rul ui`."""

from argparse import Namespace

from bearing_rul.tracking.ui import serve


def main(arguments: Namespace) -> None:
    serve(arguments.port)
