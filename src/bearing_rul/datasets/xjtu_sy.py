"""XJTU-SY: 15 bearings run to failure under three conditions (Wang, Lei, Li and Li, 2020)."""

import re

from bearing_rul.datasets.published import (
    Publication,
    PublicSource,
    conditions,
    failures,
    fetch,
    read,
    unused,
)
from bearing_rul.reading.presets import XJTU_SY

__all__ = ["SIMULATED", "Source", "conditions", "failures", "fetch", "read", "unused"]

SIMULATED = False

# The snapshots of bearings 1 to 5 under each operating condition.
CONDITIONS = {
    1: (123, 161, 158, 122, 52),
    2: (491, 161, 533, 42, 339),
    3: (2538, 2496, 371, 1515, 114),
}


class Source(PublicSource):
    publication = Publication(
        dataset="xjtu_sy",
        preset=XJTU_SY,
        counts={
            f"Bearing{condition}_{index}": count
            for condition, counts in CONDITIONS.items()
            for index, count in enumerate(counts, 1)
        },
        file=re.compile(r"(\d+).*\.csv", re.IGNORECASE),
        spelling="{}.csv",
        by_hand=(
            "XJTU-SY's ZIP archive (5.4 GB), or the folders unpacked from the authors' RAR volumes "
            "(see https://biaowang.tech/xjtu-sy-bearing-datasets/),"
        ),
        in_parts=True,
    )
