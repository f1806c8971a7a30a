"""The precision of a study's fits on a CPU. The first fit to have a choice makes it for all the others."""

import logging

from rearing.errors import InputError
from rearing.files import is_sealed, read_sealed, write_sealed
from rearing.study.engine.store import Store
from rearing.training.settings import Training

_RECORD = ".precision.json"  # In the study's folder.


def in_study_precision(training: Training, store: Store, record: bool = False) -> Training:
    """The settings for a fit on this processor, in the study's precision if they leave the choice open.

    If the study has none yet, it is this processor's, and with `record` that is kept for later fits.
    """
    if training.precision != "auto" or training.products != "fastest":
        return training
    from rearing.models.device import choose_precision

    path, own = store.folder / _RECORD, choose_precision("auto", "cpu", fastest=True)
    if record and not path.exists():
        with store.claim("precision"):
            if not path.exists():
                write_sealed(path, {"precision": own})
    if path.exists() and not is_sealed(path):
        raise InputError("this should hold the study's precision, but is damaged. Delete it.", path)
    chosen = read_sealed(path)["precision"] if path.exists() else own
    if chosen == "bfloat16" and own != "bfloat16":
        logging.getLogger("rearing").warning(
            "This study began in bfloat16, which this processor lacks, so fits here are in float32. "
            "To have all in one precision, set training.precision to float32, which trains them again."
        )
        chosen = own
    return training.model_copy(update={"precision": chosen})
