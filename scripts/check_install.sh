#!/usr/bin/env bash
# Installs the last commit into a new environment outside the checkout, from a built wheel and then from its
# git URL, and runs the demo each time. Arguments go to `rearing run demo`.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

"${PYTHON:-python3}" -m venv env
git clone --quiet "$checkout" source
env/bin/pip wheel --quiet --no-deps ./source
rm -rf source
for origin in rearing-*.whl "git+file://$checkout"; do
    env/bin/pip install --quiet --no-compile -c "$checkout/constraints.txt" "$origin"
    env/bin/rearing run demo "$@"
    test -s rearing-out/demo/report.html
    echo "The demo ran from $origin."
    env/bin/pip uninstall --quiet --yes rearing
    rm -r rearing-out
done
