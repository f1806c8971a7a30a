"""The model, and its recurrence in plain PyTorch: the definition, and the path for GPUs."""

import torch
from torch import Tensor, nn

from rearing.models.architectures.recurrent import RecurrentSettings
from rearing.models.device import without_autocast
from rearing.models.dropout import dropout_mask
from rearing.models.network import Network
from rearing.models.networks.recurrent.rows import masked_rows
from rearing.models.networks.recurrent.unrolled import Unrolled
from rearing.stacks.compiling import kernels_take
from rearing.stacks.plain import NondeterministicStack, SuperpositionStack


class Recurrent(Network):
    """The top layer drives the stack, whose reading enters the first layer one step later.

    With the short-circuit the reading also joins the features, which widens the tied embeddings.
    """

    own_start = True

    def __init__(self, settings: RecurrentSettings, vocabulary: int, width: int) -> None:
        super().__init__()
        self.settings = settings
        embedding_width = width + (settings.reading_width if settings.short_circuit else 0)
        gates = 4 * width if settings.type == "lstm" else width
        below = [embedding_width + settings.reading_width] + [width] * (settings.layers - 1)

        self.embedding = nn.Parameter(torch.empty(vocabulary, embedding_width))
        self.start = nn.Parameter(torch.empty(settings.layers, width))
        # A layer reads [what is below it; its own last state]. An LSTM's gates are in the order i, f, g, o.
        self.layers = nn.ModuleList(nn.Linear(size + width, gates) for size in below)
        if settings.stack != "none":  # Gives the logits of [the actions; the pushed vector].
            self.control = nn.Linear(width, settings.action_count + settings.stack_width)
        if settings.stack == "nondeterministic":
            self.bottom = nn.Parameter(torch.empty(settings.stack_width))

        for parameter in self.parameters():
            nn.init.uniform_(parameter, -0.1, 0.1)
        if settings.stack == "superposition":
            nn.init.xavier_uniform_(self.control.weight[: settings.action_count])
            nn.init.xavier_uniform_(self.control.weight[settings.action_count :])
            nn.init.zeros_(self.control.bias)

    def output_weight(self) -> Tensor:
        """[vocabulary, width and reading], tied to the input embeddings."""
        return self.embedding

    def embedding_names(self) -> set[str]:
        """The one tied table. The learned start state is part of the body."""
        return {"embedding"}

    def features(self, inputs: Tensor) -> Tensor:
        """[batch, time] token ids -> [batch, time, top state and, with the short-circuit, reading]"""
        (batch, time), (layers, width), size = inputs.shape, self.start.shape, self.embedding.shape[1]
        words = masked_rows(self.embedding, inputs[:, 1:].T, self._mask(time - 1, batch, size))
        recur = self._compiled if kernels_take(words) else self._plain
        with without_autocast(words.device):  # Errors of rounding would be carried through time.
            outputs = recur(words, self._mask(layers - 1, time - 1, batch, width))[:, :, :size]
        by_sequence = torch.arange(time * batch, device=inputs.device).view(time, batch).T
        return masked_rows(outputs.flatten(0, 1), by_sequence, self._mask(batch, time, size))

    def _mask(self, *shape: int) -> Tensor | None:
        p = self.settings.dropout
        return dropout_mask(shape, p, self.embedding) if self.training and p else None

    def _plain(self, words: Tensor, masks: Tensor | None) -> Tensor:
        """Embeddings [steps, batch, :] -> [steps + 1, batch, top state and reading].

        `masks` [layers - 1, steps, batch, width] is the dropout between layers.
        """
        settings, batch = self.settings, words.shape[1]
        hidden = [start.tanh().expand(batch, -1) for start in self.start]
        cells = [torch.zeros_like(state) for state in hidden]
        reading = words.new_zeros(batch, settings.reading_width)
        stack: SuperpositionStack | NondeterministicStack | None = None
        if settings.stack == "superposition":
            stack = SuperpositionStack()
        elif settings.stack == "nondeterministic":
            bottom = self.bottom.sigmoid()
            stack = NondeterministicStack(bottom, batch, states=settings.states, symbols=settings.symbols)
            reading = stack.reading.flatten(1)

        outputs = [torch.cat([hidden[-1], reading], 1)]
        for t, word in enumerate(words):
            below = torch.cat([word, reading], 1)
            for i, layer in enumerate(self.layers):
                if i:
                    below = hidden[i - 1] if masks is None else hidden[i - 1] * masks[i - 1, t]
                gates = layer(torch.cat([below, hidden[i]], 1))
                if settings.type == "lstm":
                    enter, forget, new, leave = gates.chunk(4, 1)
                    cells[i] = forget.sigmoid() * cells[i] + enter.sigmoid() * new.tanh()
                    hidden[i] = leave.sigmoid() * cells[i].tanh()
                else:
                    hidden[i] = gates.tanh()
            if stack is not None:
                controls = self.control(hidden[-1])
                actions, pushed = controls.tensor_split([settings.action_count], 1)
                if settings.stack == "superposition":
                    actions = actions.softmax(1)
                reading = stack.step(actions, pushed.sigmoid()).flatten(1)
            outputs.append(torch.cat([hidden[-1], reading], 1))
        return torch.stack(outputs)

    def _compiled(self, words: Tensor, masks: Tensor | None) -> Tensor:
        """The same as `_plain`, in one node of the autograd graph."""
        linears = [*self.layers] if self.settings.stack == "none" else [*self.layers, self.control]
        bottom = self.bottom.sigmoid() if self.settings.stack == "nondeterministic" else None
        parameters = [parameter for linear in linears for parameter in (linear.weight, linear.bias)]
        return Unrolled.apply(self.settings, words, masks, self.start.tanh(), bottom, *parameters)
