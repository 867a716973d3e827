"""How each shipped file is made. Some need PyTorch, so each imports its own code."""

from collections.abc import Callable
from pathlib import Path

from facetide.io.archive import write_archive
from facetide.training.rebuild.data import Data
from facetide.training.stages import Stages


def _parts(data: Data, stages: Stages, file: Path) -> None:
    photos = data.everyday_photos()  # a wrong folder is named before PyTorch is asked for

    from facetide.segmentation.parts import FORMAT
    from facetide.training.segmentation.learning import learn_parts

    write_archive(learn_parts(photos, stages), file, *FORMAT)


def _refiner(data: Data, _: Stages, file: Path) -> None:
    from facetide.landmarks.refinement import FORMAT
    from facetide.training.refiner.learning import learn_refiner

    marked = [path.with_suffix(".jpg") for path in data.files("london-marks")]
    write_archive(learn_refiner(marked, data.files("appa-train")), file, *FORMAT)


def _model(data: Data, stages: Stages, file: Path) -> None:
    from facetide.training.pipeline import learn_model

    learn_model(data.everyday_photos(), data.home("heads"), stages, convolutional=True).save(file)


def _motion(data: Data, stages: Stages, file: Path) -> None:
    from facetide.api.train_motion import train_motion

    train_motion(data.home("grid") / "labels.csv", file, progress=stages.report)


def _smile(data: Data, _: Stages, file: Path) -> None:
    from facetide.appearance.smile import FORMAT
    from facetide.training.smile import smile_in

    write_archive(smile_in(data.home("london-smiling").parent), file, *FORMAT)


def _adult_skin(data: Data, stages: Stages, file: Path) -> None:
    from facetide.appearance.adult_skin import FORMAT
    from facetide.training.skin.learning import learn_skin

    write_archive(learn_skin(data.everyday_photos(), stages), file, *FORMAT)


def _hair(data: Data, stages: Stages, file: Path) -> None:
    from facetide.rendering.recolouring import FORMAT
    from facetide.training.hair.learning import learn_hair

    write_archive(learn_hair(data.everyday_photos(), stages), file, *FORMAT)


def _descriptor(data: Data, _: Stages, file: Path) -> None:
    from facetide.tracking.descriptor import FORMAT
    from facetide.training.recognition.learning import learn_descriptor

    *folders, one, other = map(data.home, ("appa-train", "all-age-faces", "london-neutral", "london-smiling"))
    write_archive(learn_descriptor(folders, one, other), file, *FORMAT)


def _portrait(data: Data, stages: Stages, file: Path) -> None:
    from facetide.portrait.model import FORMAT
    from facetide.training.portrait.learning import learn_portrait, photos_to_learn_from
    from facetide.training.portrait.photos import read_studio

    people = read_studio(data.home("london-neutral").parent)
    write_archive(learn_portrait(people, *photos_to_learn_from(data.everyday_photos(), stages), stages), file, *FORMAT)


def _wardrobe(_data: Data, _: Stages, file: Path) -> None:
    from facetide.portrait.model import bundled
    from facetide.training.wardrobe.build import build_wardrobe

    build_wardrobe(bundled().canvas.shape, file)


RECIPES: dict[str, Callable[[Data, Stages, Path], None]] = {
    "segmentation/parts.npz": _parts,
    "landmarks/refiner.npz": _refiner,
    "model.npz": _model,
    "appearance/smile.npz": _smile,
    "appearance/adult_skin.npz": _adult_skin,
    "rendering/hair.npz": _hair,
    "tracking/descriptor.npz": _descriptor,
    "motion.npz": _motion,
    "portrait/portrait.npz": _portrait,
    "portrait/wardrobe.npz": _wardrobe,
}
"""By the file's place in the package. Each may use those before it."""
