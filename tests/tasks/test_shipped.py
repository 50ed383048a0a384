import pytest

from workprint.contract.settings import load_settings
from workprint.tasks.checking import check_task
from workprint.tasks.judge import run_hidden_tests, run_visible_tests
from workprint.tasks.reading import practice_task, shipped_names, shipped_task

# What the statement and the visible tests alone would lead to.
PLAUSIBLE = {
    "partial-refunds": {
        "refunds.py": """
from money import share_out
def refund(order, earlier, returning):
    shares = share_out(order.discount, [line.value for line in order.lines])
    lines = {line.sku: (line, share) for line, share in zip(order.lines, shares)}
    total = 0
    for sku, quantity in returning:
        if sku not in lines or not 0 < quantity <= lines[sku][0].quantity - dict(earlier).get(sku, 0):
            raise ValueError(sku)
        line, share = lines[sku]
        total += round((line.value - share) * quantity / line.quantity)
    everything = sum(n for _, n in earlier + returning) == sum(line.quantity for line in order.lines)
    return total + order.shipping * everything
"""
    },
    "meter-readings": {
        "usage.py": """
import csv, sys
dials = {}
for row in sorted(csv.DictReader(sys.stdin), key=lambda row: row["time"]):
    dials.setdefault(row["meter"], []).append(int(row["dial"]))
for meter, values in sorted(dials.items()):
    print(meter, (values[-1] - values[0]) % 100_000)
"""
    },
    "profile-cache": {
        "cache.mjs": """
export function createCache({ load, ttlMs, maxEntries, now = Date.now }) {
  const entries = new Map();
  return {
    get(key) {
      let entry = entries.get(key);
      if (!entry || now() >= entry.expiresAt) {
        entry = { promise: load(key), expiresAt: now() + ttlMs };
        entry.promise.catch(() => entries.delete(key));
      }
      entries.delete(key);
      entries.set(key, entry);
      if (entries.size > maxEntries) entries.delete(entries.keys().next().value);
      return entry.promise;
    },
    invalidate: (key) => entries.delete(key),
  };
}
"""
    },
}


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_task_checks_out_and_a_plausible_answer_passes_only_its_visible_tests(name):
    task, settings = shipped_task(name), load_settings()
    assert check_task(settings, task).starter_passes <= 2
    files = task.starter | PLAUSIBLE[name]
    assert run_visible_tests(settings, task, files).exit_code == 0
    assert sum(not each.passed for each in run_hidden_tests(settings, task, files).outcomes) >= 4


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_a_practice_task_starts_with_a_failing_test(language):
    task = practice_task(language)
    assert check_task(load_settings(), task).starter_passes == 0
    assert run_visible_tests(load_settings(), task, task.starter).exit_code == 1
