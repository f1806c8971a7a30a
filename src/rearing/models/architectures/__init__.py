"""The kinds of network that a study can train. Importing this package imports no torch.

Every member has the same methods, so nothing outside this folder asks which one it holds:

    resolve(scope)                                   checks what the user typed, and reads any code it names
    default_training(passes)                         the keys of `training` that it brings, if any
    build(vocabulary)                                a fresh network, from torch's global generator
    parameter_count(vocabulary)                      the exact count
    sized_for(vocabulary)                            the same settings, with the width fixed
    check_length(length, batch_tokens, vocabulary)   refuses sequences that cannot fit
    check_parts(vocabulary)                          refuses if its embeddings cannot be told from its body
    longest_scored(block_length)                     the most tokens that it can score, or None
    describe(), stack_name                           its wording in the methods text and the tables
    exporter()                                       the function that makes a Hugging Face model, or None
    objective                                        what it learns to predict, and so how it can be scored
    runs_user_code                                   whether building it runs the user's Python
"""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from rearing.models.architectures.gpt import GptSettings
from rearing.models.architectures.huggingface import HuggingFaceSettings
from rearing.models.architectures.opt import OptSettings
from rearing.models.architectures.python import PythonSettings
from rearing.models.architectures.recurrent import RecurrentSettings
from rearing.models.architectures.transformer import TransformerSettings

# Those that a study can name as a model's `type`. A Hugging Face model is only ever continued.
FromScratch = GptSettings | RecurrentSettings | TransformerSettings | OptSettings | PythonSettings
Architecture = Annotated[FromScratch | HuggingFaceSettings, Field(discriminator="type")]


def architecture(values: dict[str, Any]) -> Architecture:
    """The architecture that stored settings describe, such as those in a run's model.json."""
    return TypeAdapter(Architecture).validate_python(values)
