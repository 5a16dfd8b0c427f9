"""A model in ONNX form, such as the default. It needs no extra."""

from collections.abc import Callable, Sequence

import numpy as np
import onnxruntime
import tokenizers

from assembly.profile import DEFAULT_MODEL
from console.encoders.files import MULTILINGUAL_VOCABULARY, ModelFiles
from console.encoders.scorers import MOST_CHARACTERS, MOST_TOKENS, Unavailable, Vectors

_VOCABULARY = "tokenizer.json"
# Release 1 marked vectors with the model's name. The default's files keep it, and so those vectors.
_RELEASED = {"7b3718c6e997f908659e0ee3d7537ff1": DEFAULT_MODEL}
# By the names that sentence-transformers gives them, in its newer files and its older.
_POOLINGS: dict[str, Callable[[Vectors], Vectors]] = {
    "mean": lambda states: states.mean(axis=0),
    "max": lambda states: states.max(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}


class OnnxScorer:
    def __init__(self, name: str, files: ModelFiles) -> None:
        self.name, self._prefixes, pooling = name, files.prefixes(), _pooling(files)
        self._pool = _POOLINGS[pooling]
        found = files.fingerprint([files.weights, _VOCABULARY], pooling, self._prefixes)
        self.identity = _RELEASED.get(found, found)
        pieces = files.read(_VOCABULARY)["model"]["vocab"]
        self.multilingual = len(pieces) > MULTILINGUAL_VOCABULARY
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            files.folder / files.weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {each.name for each in self._session.get_inputs()}
        self._tokenizer = tokenizers.Tokenizer.from_file(str(files.folder / _VOCABULARY))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def embed_questions(self, texts: Sequence[str]) -> Vectors:
        return np.array([self._embed(self._prefixes.question + text) for text in texts])

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return np.array([self._embed(self._prefixes.passage + text) for text in texts])

    def _embed(self, text: str) -> Vectors:
        """One text at a time, because int8 vectors vary with a batch's padding."""
        ids = self._tokenizer.encode(text[:MOST_CHARACTERS]).ids
        row = np.array([[*ids[:-1][: MOST_TOKENS - 1], ids[-1]]], dtype=np.int64)
        feed = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        vector = self._pool(states[0])
        return vector / np.linalg.norm(vector)


def _pooling(files: ModelFiles) -> str:
    """The mean, unless the model's files say otherwise."""
    stated = files.read("1_Pooling/config.json")
    older = [
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, chosen in stated.items()
        if key.startswith("pooling_mode_") and chosen
    ]
    pooling = str(stated.get("pooling_mode") or " and ".join(older) or "mean")
    layered = any("Dense" in module["type"] for module in files.read("modules.json"))
    if layered or pooling not in _POOLINGS:
        raise Unavailable(
            "Its ONNX file does not hold all of its pooling. Remove that file, and "
            "sentence-transformers will run the model."
        )
    return pooling
