"""`type: python`"""

from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic.json_schema import SkipJsonSchema

from rearing.inputs.python.usercode import UserCode
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Strict
from rearing.models.objectives import CAUSAL, Objective

if TYPE_CHECKING:
    from rearing.models.networks.own import OwnNetwork


class PythonSettings(Strict):
    """A network of the user's own: `code` names a function `build(vocabulary, **options)`."""

    objective: ClassVar[Objective] = CAUSAL
    runs_user_code: ClassVar[bool] = True
    stack_name: ClassVar[str] = "none"

    type: Literal["python"]
    code: str | SkipJsonSchema[UserCode]  # FILE.py:FUNCTION as typed, and the code itself once resolved.
    options: dict[str, Any] = {}

    def resolve(self, scope: Scope) -> Self:
        """These settings with the code that they name, which is read and not run."""
        if isinstance(self.code, UserCode):
            return self
        return self.model_copy(update={"code": scope.read_code("code", self.code)})

    def default_training(self, passes: int | None) -> dict[str, Any]:
        """It brings no training of its own."""
        return {}

    def build(self, vocabulary: int) -> "OwnNetwork":
        """Runs the user's function, and checks the network that it returns."""
        from rearing.models.networks.own import OwnNetwork

        assert isinstance(self.code, UserCode), "resolve() reads the code first"
        return OwnNetwork(self.code, self.options, vocabulary)

    def sized_for(self, vocabulary: int) -> Self:
        """Its sizes are the user's to choose."""
        return self

    def parameter_count(self, vocabulary: int) -> int:
        """The exact count, with tied parameters counted once."""
        return sum(parameter.numel() for parameter in self.build(vocabulary).parameters())

    def check_length(self, length: int, batch_tokens: int, vocabulary: int) -> None:
        """Builds the network, and tries it on a sequence of `length` tokens."""
        self.build(vocabulary).check_length(length)

    def check_parts(self, vocabulary: int) -> None:
        """Refuses, with the fix, a network whose embeddings cannot be told from its body."""
        self.build(vocabulary).embedding_names()

    def longest_scored(self, block_length: int | None) -> int | None:
        """None: a limit of its own is known only once it is built, and scoring checks it then."""
        return None

    def describe(self) -> str:
        """For the methods text, in which the user is the author."""
        return "a network of our own"

    def exporter(self) -> None:
        """None: `transformers` has no class for it."""
        return
