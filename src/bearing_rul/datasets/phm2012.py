"""PHM2012: 17 bearings run to failure on FEMTO-ST's PRONOSTIA rig (Nectoux et al., 2012)."""

import re

from bearing_rul.core.phm2012_cuts import CUTS
from bearing_rul.datasets.published import (
    Publication,
    PublicSource,
    conditions,
    failures,
    fetch,
    read,
    unused,
)
from bearing_rul.reading.presets import PHM2012

__all__ = ["SIMULATED", "Source", "conditions", "failures", "fetch", "read", "unused"]

SIMULATED = False
FILE = re.compile(r"acc_(\d+).*\.csv", re.IGNORECASE)  # so that "acc_00001 (1).csv" is noticed
SPELLING = "acc_{:05}.csv"

# Each bearing's snapshots, and the digest() of its horizontal samples.
LIVES = {
    "Bearing1_1": (2803, "dc4975fcd8abc602"),
    "Bearing1_2": (871, "d6bbee737ed83859"),
    "Bearing1_3": (2375, "97be0351e6f6c9bb"),
    "Bearing1_4": (1428, "6c59f591d575f813"),
    "Bearing1_5": (2463, "4fcfc6e7c5d0fde0"),
    "Bearing1_6": (2448, "d8dfc01d43a58662"),
    "Bearing1_7": (2259, "bd99e46e67ce7f2d"),
    "Bearing2_1": (911, "7c10c0aa8b620c0d"),
    "Bearing2_2": (797, "0a9ee6b2e36c62cf"),
    "Bearing2_3": (1955, "12ed22cbfa413da8"),
    "Bearing2_4": (751, "47a5a4f3c7784d1a"),
    "Bearing2_5": (2311, "58b7f320e13c5647"),
    "Bearing2_6": (701, "da71e21a14eadbdf"),
    "Bearing2_7": (230, "178a8ba858bc1dbb"),
    "Bearing3_1": (515, "4489efa98bbd7de9"),
    "Bearing3_2": (1637, "bf50f1d12aa821b5"),
    "Bearing3_3": (434, "3467a800af9fab6d"),
}


class Source(PublicSource):
    publication = Publication(
        dataset="phm2012",
        preset=PHM2012,
        counts={name: count for name, (count, _) in LIVES.items()},
        file=FILE,
        spelling=SPELLING,
        by_hand="PHM2012's ZIP archive (1.2 GB), or its folders Learning_set and Full_Test_Set,",
        digests={name: digest for name, (_, digest) in LIVES.items()},
        truncated={name: cut.snapshot for name, cut in CUTS.items()},
    )
