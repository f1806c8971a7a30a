"""The RNN and LSTM language models, with or without a stack."""

from rearing.models.networks.recurrent.network import Recurrent

__all__ = ["Recurrent"]
