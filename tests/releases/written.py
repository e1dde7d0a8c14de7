"""The names that a user's programs rely on: a run's files, their columns, and its keys in MLflow."""

import csv
import json
import re
from pathlib import Path

import openpyxl
from mlflow import MlflowClient

from tests.harness import read_jsonl


def names_written(folder, tracking_uri):
    """Lists of names, by where they are found. A sweep's jobs are found under their subfolders."""
    folder = Path(folder).resolve()
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    found = {"files": [name for name in files if not name.endswith(".lock")]}
    for name, path in files.items():
        for part, columns in tables_of(path):
            found[f"{name}: {part}"] = list(columns)
    return found | mlflow_keys(folder, tracking_uri)


def tables_of(path):
    if path.suffix == ".xlsx":
        for page in openpyxl.load_workbook(path):
            yield page.title, [cell.value for cell in page[1] if cell.value is not None]
    elif path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield "columns", next(csv.reader(file))
    elif path.suffix == ".jsonl":
        yield "keys", sorted({key for row in read_jsonl(path) for key in row})
    elif path.name == "summary.json":
        summary = json.loads(path.read_text(encoding="utf-8"))
        yield "keys", summary
        yield "run", summary["run"]
    elif path.name == "tables.md":
        yield "columns", header_cells(path, r"^\| (.*) \|\n\| ?:?-", " | ")
    elif path.name == "tables.tex":
        yield "columns", header_cells(path, r"\\toprule\n(.*) \\\\\n", " & ")


def header_cells(path, header, separator):
    headers = re.findall(header, path.read_text(encoding="utf-8"), re.M)
    return sorted({cell for line in headers for cell in line.split(separator)})


def mlflow_keys(folder, tracking_uri):
    client = MlflowClient(tracking_uri)
    experiment = client.get_experiment_by_name("judgebench").experiment_id
    found = {}
    for run in client.search_runs([experiment], f"tags.output_dir LIKE '{folder}%'"):
        place = Path(run.data.tags["output_dir"])
        if place.is_relative_to(folder):
            for kind in ("metrics", "params", "tags"):
                found[f"{place.relative_to(folder).as_posix()}: MLflow {kind}"] = sorted(getattr(run.data, kind))
    return dict(sorted(found.items()))
