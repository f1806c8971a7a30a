"""The worker that `training_speed.py` starts in rau's own environment, where Rearing is not installed."""

import json
import sys
import time
from functools import cache

import torch
from rau.tasks.language_modeling.model import LanguageModelingModelInterface
from rau.tasks.language_modeling.training_loop import get_cross_entropy
from rau.tools.torch.init import smart_init, uniform_fallback


@cache
def training_step(kind, width, vocabulary, sentences, words):
    """The calls of rau's `run_parameter_update`, on a batch that is made once."""
    interface = LanguageModelingModelInterface()
    interface.uses_bos = kind == "transformer"
    interface.bos_index = vocabulary if interface.uses_bos else None
    interface.eos_index, interface.output_padding_index = vocabulary - 1, vocabulary
    model = interface.construct_model(
        architecture=kind,
        num_layers=5 if kind == "transformer" else 3,
        d_model=width,
        num_heads=4,
        feedforward_size=2 * width,
        dropout=0.1,
        hidden_units=width,
        input_vocabulary_size=vocabulary + interface.uses_bos,
        output_vocabulary_size=vocabulary,
        bos_index=interface.bos_index,
        eos_index=interface.eos_index,
    )
    smart_init(model, torch.manual_seed(1), fallback=uniform_fallback(0.1))
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    batch = interface.prepare_batch(list(torch.randint(vocabulary - 1, (sentences, words))), "cpu")

    def step():
        optimizer.zero_grad()
        losses, _ = get_cross_entropy(model, interface, batch, "none", 0.0)
        losses.sum(1).mean().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 10)
        optimizer.step()

    return step


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        step = training_step(*request["arguments"])
        times = []
        for _ in range(request["steps"]):
            start = time.process_time()
            step()
            times.append(time.process_time() - start)
        print(json.dumps(times), flush=True)
