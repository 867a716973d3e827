"""Running the bundled TensorFlow Lite networks."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from facetide.arrays import Floats

_FOLDER = Path(__file__).with_name("networks")
_IDLE: dict[str, list[Any]] = defaultdict(list)
"""The interpreters that are free, by network. One holds its tensors, so calls that overlap need one each."""


def _interpreter(name: str) -> Any:
    """A new interpreter of a network, the index of its input, and the details of its outputs."""
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_content=(_FOLDER / f"{name}.tflite").read_bytes(), num_threads=1)
    interpreter.allocate_tensors()
    return interpreter, interpreter.get_input_details()[0]["index"], interpreter.get_output_details()


def run_network(name: str, image: Floats) -> list[Floats]:
    """The outputs of a network for one (H, W, 3) image, already scaled to the range that it expects."""
    try:
        interpreter, entry, outputs = taken = _IDLE[name].pop()
    except IndexError:
        interpreter, entry, outputs = taken = _interpreter(name)
    interpreter.set_tensor(entry, np.ascontiguousarray(image[None], np.float32))
    interpreter.invoke()
    results = [interpreter.get_tensor(output["index"])[0] for output in outputs]
    _IDLE[name].append(taken)
    return results
