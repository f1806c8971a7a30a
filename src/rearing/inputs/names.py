"""Values that several parts of a study file have."""

from typing import Annotated

from pydantic import Field

Name = Annotated[str, Field(min_length=1, max_length=100)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
