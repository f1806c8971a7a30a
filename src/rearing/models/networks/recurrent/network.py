"""The model, and its recurrence in plain PyTorch: the definition, and the path for GPUs."""

import torch
from torch import Tensor, nn

from rearing.models.architectures.recurrent import RecurrentSettings
from rearing.models.device import without_autocast
from rearing.models.dropout import dropout_mask
from rearing.models.network import Network, Stepper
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
        state = _State(self, words.shape[1])
        outputs = [state.output()]
        for t, word in enumerate(words):
            state.read(word, None if masks is None else masks[:, t])
            outputs.append(state.output())
        return torch.stack(outputs)

    def stepper(self) -> Stepper:
        """It keeps its hidden states and its stack."""
        state: _State | None = None

        def step(new: Tensor) -> Tensor:
            nonlocal state
            if state is None:  # The first column only stands for the start state.
                state, new = _State(self, len(new)), new[:, 1:]
            for tokens in new.T:
                state.read(self.embedding[tokens], None)
            return state.output()[:, : self.embedding.shape[1]] @ self.embedding.T

        return step

    def _compiled(self, words: Tensor, masks: Tensor | None) -> Tensor:
        """The same as `_plain`, in one node of the autograd graph."""
        linears = [*self.layers] if self.settings.stack == "none" else [*self.layers, self.control]
        bottom = self.bottom.sigmoid() if self.settings.stack == "nondeterministic" else None
        parameters = [parameter for linear in linears for parameter in (linear.weight, linear.bias)]
        return Unrolled.apply(self.settings, words, masks, self.start.tanh(), bottom, *parameters)


class _State:
    """All that the network carries from one word to the next, for a batch."""

    def __init__(self, network: Recurrent, batch: int) -> None:
        self.network, settings = network, network.settings
        self.hidden = [start.tanh().expand(batch, -1) for start in network.start]
        self.cells = [torch.zeros_like(state) for state in self.hidden]
        self.reading = network.start.new_zeros(batch, settings.reading_width)
        self.stack: SuperpositionStack | NondeterministicStack | None = None
        if settings.stack == "superposition":
            self.stack = SuperpositionStack()
        elif settings.stack == "nondeterministic":
            bottom = network.bottom.sigmoid()
            self.stack = NondeterministicStack(
                bottom, batch, states=settings.states, symbols=settings.symbols
            )
            self.reading = self.stack.reading.flatten(1)

    def output(self) -> Tensor:
        """[batch, top state and reading]"""
        return torch.cat([self.hidden[-1], self.reading], 1)

    def read(self, word: Tensor, masks: Tensor | None) -> None:
        """Takes embeddings [batch, :], with the dropout between layers [layers - 1, batch, width]."""
        settings, hidden, cells = self.network.settings, self.hidden, self.cells
        below = torch.cat([word, self.reading], 1)
        for i, layer in enumerate(self.network.layers):
            if i:
                below = hidden[i - 1] if masks is None else hidden[i - 1] * masks[i - 1]
            gates = layer(torch.cat([below, hidden[i]], 1))
            if settings.type == "lstm":
                enter, forget, new, leave = gates.chunk(4, 1)
                cells[i] = forget.sigmoid() * cells[i] + enter.sigmoid() * new.tanh()
                hidden[i] = leave.sigmoid() * cells[i].tanh()
            else:
                hidden[i] = gates.tanh()
        if self.stack is not None:
            actions, pushed = self.network.control(hidden[-1]).tensor_split([settings.action_count], 1)
            if settings.stack == "superposition":
                actions = actions.softmax(1)
            self.reading = self.stack.step(actions, pushed.sigmoid()).flatten(1)
