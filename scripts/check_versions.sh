#!/usr/bin/env bash
# Runs the tests in an environment of their own, with the lowest or the newest versions of the dependencies.
# Usage: check_versions.sh lowest|newest PYTHON FOLDER [pytest's arguments]
set -euo pipefail
versions=$1 python=$2 folder=$3
shift 3
cd "$(dirname "$0")/.."
unset PYTHONPATH

if ! command -v "$python" >/dev/null; then
    echo "There is no $python here. Install it, or name it as in: make test-$versions PYTHON=/path/to/python" >&2
    exit 2
fi
if [ -e "$folder" ] && [ "$("$python" -V)" != "$("$folder/bin/python" -V)" ]; then
    echo "$folder is not an environment of $("$python" -V). Delete it, or choose another with ENVS=FOLDER." >&2
    exit 2
fi
"$python" -m venv "$folder"
"$folder/bin/pip" install --quiet uv
install=("$folder/bin/uv" pip install --python "$folder/bin/python" --editable ".[dev]")
if [ "$versions" = lowest ]; then
    # Exact versions, so that a bound which cannot be installed beside the others fails here.
    "$python" scripts/lowest_versions.py >"$folder/lowest.txt"
    "${install[@]}" --constraint "$folder/lowest.txt"
else
    "${install[@]}" --upgrade
fi
"$folder/bin/python" scripts/get_spacy_model.py
"$folder/bin/pytest" "$@"
