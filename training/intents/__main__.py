"""Trains the intent classifier and writes its weights: python -m training.intents [DATA]

With DATA, the folder that `workprint evaluate` reads, it also prints the figures on the development prompts.
"""

import json
import sys
from pathlib import Path

from training.intents.corpus import FOLDER, examples, prompts
from training.intents.fitting import fit, rows_of
from workprint.analysis.intents.model import WEIGHTS_FILE
from workprint.evaluation.card import table
from workprint.evaluation.datasets import DataSets
from workprint.evaluation.intent_labels import labelled_turns
from workprint.evaluation.sections.intents import figures

written = examples()
rows = rows_of(prompts(written))
model = fit(rows)
fields = {"format": model.format, "trained_on": model.trained_on, "weights": model.weights}
# One feature a line, so that the file can be read and compared.
text = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).replace('],"', '],\n"')
Path(str(WEIGHTS_FILE)).write_text(text + "\n", "utf-8", newline="\n")
print(f"{len(written):,} examples made {len(rows):,} prompts. Kept {len(model.weights):,} features.")
for folder in sys.argv[1:]:
    print(table(figures(labelled_turns(DataSets(Path(folder)), FOLDER / "development-labels.csv"))))
