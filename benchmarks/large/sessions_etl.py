"""Turn a click log into visits, drop blocked devices, and summarise what is left by day."""

import datetime as dt
import json
import zlib
from dataclasses import dataclass, field

import numpy as np

SETTINGS = {"devices": 40, "events": 600, "gap_seconds": 1800, "seed": 11, "shards": 3, "percentiles": [50, 90, 99]}
PAGES = ["home", "search", "item", "cart", "pay"]
EPOCH = dt.datetime(2024, 3, 1)


@dataclass
class Table:
    columns: dict = field(default_factory=dict)

    def __len__(self):
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name):
        return self.columns[name]

    def where(self, mask):
        return Table({name: column[mask] for name, column in self.columns.items()})

    def sorted_by(self, *names):
        order = np.lexsort([self.columns[name] for name in reversed(names)])
        return self.where(order)

    def with_column(self, name, column):
        if len(column) != len(self):
            raise ValueError(f"{name} has {len(column)} rows, not {len(self)}")
        return Table({**self.columns, name: column})


def device_ids(shard, count):
    """The top bits hold the shard, and the rest a serial number."""
    base = (shard << 62) + 1000
    return np.array([base + 3 * serial for serial in range(count)], dtype=np.uint64)


def make_log(shard, rng):
    devices = device_ids(shard, SETTINGS["devices"])
    size = SETTINGS["events"]
    columns = {
        "device": rng.choice(devices, size),
        "second": rng.integers(0, 5 * 86400, size),
        "page": rng.integers(0, len(PAGES), size),
        "latency": rng.gamma(2.0, 40.0, size),
    }
    return Table(columns), devices


def clip_outliers(table, column, sigmas=4):
    values = table[column]
    limit = values.mean() + sigmas * values.std()
    return table.where(values < limit)


def drop_blocked(table, blocked):
    if blocked.size == 0:
        return table
    is_blocked = np.isin(table["device"], blocked)
    return table.where(~is_blocked)


def number_visits(table):
    table = table.sorted_by("device", "second")
    new_device = np.r_[True, table["device"][1:] != table["device"][:-1]]
    long_gap = np.r_[True, np.diff(table["second"]) > SETTINGS["gap_seconds"]]
    return table.with_column("visit", np.cumsum(new_device | long_gap))


def funnel(table):
    reached = {}
    for number, page in enumerate(PAGES):
        reached[page] = int(np.unique(table["visit"][table["page"] == number]).size)
    return reached


def by_day(table):
    days = table["second"] // 86400
    summary = {}
    for day in np.unique(days):
        own = table.where(days == day)
        date = (EPOCH + dt.timedelta(days=int(day))).date().isoformat()
        spread = np.percentile(own["latency"], SETTINGS["percentiles"])
        summary[date] = {"events": len(own), "latency": [round(float(value), 1) for value in spread]}
    return summary


def checksum(table):
    total = 0
    for name in sorted(table.columns):
        total = zlib.crc32(np.ascontiguousarray(table[name]).tobytes(), total)
    return f"{total:08x}"


def process(shard, rng):
    log, devices = make_log(shard, rng)
    log = clip_outliers(log, "latency")
    blocked = devices[rng.random(devices.size) < 0.15]
    kept = drop_blocked(log, blocked)
    assert len(kept) <= len(log)
    visits = number_visits(kept)
    return {
        "shard": shard,
        "dropped": len(log) - len(kept),
        "funnel": funnel(visits),
        "days": by_day(visits),
        "checksum": checksum(visits),
    }


generator = np.random.default_rng(SETTINGS["seed"])
reports = []
for shard_number in range(SETTINGS["shards"] + 1):
    reports.append(process(shard_number, generator))

busiest = max(reports, key=lambda report: sum(day["events"] for day in report["days"].values()))
paid = sum(report["funnel"]["pay"] for report in reports)
print(json.dumps({"busiest": busiest["shard"], "paid": paid}, indent=1))
for report in reports:
    print(report["shard"], report["dropped"], report["checksum"])
