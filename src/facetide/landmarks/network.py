"""Running the bundled TensorFlow Lite networks."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from facetide.arrays import Floats
from facetide.io.files import quiet_stderr

_FOLDER = Path(__file__).with_name("networks")
_IDLE: dict[str, list[Any]] = defaultdict(list)
"""An interpreter holds its tensors, so calls that overlap need one each."""


def _interpreter(name: str) -> Any:
    from ai_edge_litert.interpreter import Interpreter

    with quiet_stderr():  # LiteRT announces its CPU delegate, and has no switch for that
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
