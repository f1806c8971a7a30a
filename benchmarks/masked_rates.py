"""Train the size tiny as a masked model at several mask rates, and give each run's validation loss and speed.

Validation always hides the same 15% of the tokens, so the losses of masked runs can be compared.
"""

import argparse
import json

import gpt_trials

from rearing.models.kernels import suitability


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    gpt_trials.add_text_options(parser)
    parser.add_argument("--rates", type=float, nargs="+", default=[0.15, 0.3, 0.5], help="0 is a causal run")
    parser.add_argument("--training", type=json.loads, default={}, help="keys of training, as JSON")
    parser.add_argument("--plain", action="store_true", help="without the kernels")
    arguments = parser.parse_args()
    if arguments.plain:
        suitability.MAX_THREADS = 0
    gpt_trials.one_thread()
    text = gpt_trials.open_text(arguments.text, arguments.cache)
    print(gpt_trials.processor())
    print("\n| rate | tokens | validation loss | tokens a second |\n|--:|--:|--:|--:|")
    for rate in arguments.rates:
        objective = {"type": "masked", "rate": rate} if rate else "causal"
        keys = {"type": "gpt", "size": "tiny", "objective": objective}
        network, training = gpt_trials.settings_of(keys, arguments.training)
        run = gpt_trials.timed_run(network, training, text["pilot"], text["validation"])
        print(f"| {rate} | {run.tokens:,} | {run.loss:.3f} | {run.tokens / run.seconds:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
