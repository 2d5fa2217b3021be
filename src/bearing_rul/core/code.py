"""A fingerprint of the code that is running."""

from hashlib import sha256
from pathlib import Path


def code_digest() -> str:
    """Changes with any edit to the package's source, and not with where it is installed."""
    root, digest = Path(__file__).parents[1], sha256()
    for path in sorted(root.rglob("*.py")):
        digest.update(f"{path.relative_to(root).as_posix()}\n{path.read_text('utf-8')}".encode())
    return digest.hexdigest()
