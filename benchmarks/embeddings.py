"""Embeddings to cluster: real ones of public text, and generated ones of any shape."""

import ast
from importlib.util import find_spec
from pathlib import Path

import numpy as np

MODEL = "Xenova/all-MiniLM-L6-v2"
LIBRARIES = "numpy", "scipy", "pandas", "sklearn", "matplotlib", "pyarrow", "dask"
KEPT = Path("build", "sentences.npy")
ROWS, BATCH = 100_000, 128


def real() -> np.ndarray:
    """100,000 × 384: lines of the libraries' docstrings. The first call takes minutes."""
    if not KEPT.exists():
        KEPT.parent.mkdir(exist_ok=True)
        np.save(KEPT, _embed(_sentences()))
    return np.load(KEPT)


def generated(rows: int, columns: int, seed: int = 0) -> np.ndarray:
    """Unit rows in nested topics of uneven size, with a falling spectrum."""
    rng = np.random.default_rng([seed, rows, columns])
    spectrum = (np.arange(columns, dtype=np.float32) + 5) ** -0.45
    points = np.zeros((1, columns), np.float32)
    for count, step in ((25, 1.0), (400, 0.8), (6000, 0.6), (rows, 1.0)):
        odds = rng.lognormal(size=len(points))
        points = points[rng.choice(len(points), count, p=odds / odds.sum())]
        points += step * spectrum * rng.standard_normal(points.shape, np.float32)
    points = points @ np.linalg.qr(rng.standard_normal((columns, columns), np.float32))[0]
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def _sentences() -> list[str]:
    lines = set()
    for library in LIBRARIES:
        for path in Path(find_spec(library).origin).parent.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Module):
                    lines.update(map(str.strip, (ast.get_docstring(node) or "").splitlines()))
    wordy = sorted(line for line in lines if sum(map(str.isalpha, line.split())) >= 3)
    return list(np.random.default_rng(0).permutation(np.array(wordy, object))[:ROWS])


def _embed(texts: list[str]) -> np.ndarray:
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    model = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    tokens = [found.ids[: sum(found.attention_mask)] for found in map(tokenizer.encode, texts)]
    lengths, vectors = np.array(list(map(len, tokens))), np.empty((len(texts), 384), np.float32)
    for length in np.unique(lengths):  # so that no batch needs padding
        places = np.flatnonzero(lengths == length)
        for batch in np.array_split(places, len(places) // BATCH + 1):
            ids = np.array([tokens[n] for n in batch])
            inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
            vectors[batch] = model.run(None, inputs)[0].mean(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
