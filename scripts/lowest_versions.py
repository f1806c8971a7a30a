"""Print the lowest version that pyproject.toml admits of each dependency, as a constraints file."""

import re
import tomllib
from pathlib import Path


def main() -> None:
    settings = Path(__file__).resolve().parents[1] / "pyproject.toml"
    project = tomllib.loads(settings.read_text(encoding="utf-8"))["project"]
    for requirement in project["dependencies"] + project["optional-dependencies"]["slurm"]:
        bound = re.match(r"([\w.-]+).*?>=\s*([\w.]+)", requirement)
        if bound is None:
            raise SystemExit(f"'{requirement}' has no lower bound. Give it one in {settings}.")
        print(f"{bound[1]}=={bound[2]}")


if __name__ == "__main__":
    main()
