"""The tables that are gathered from a study's steps."""

from rearing.analysis.columns.declaration import Declared
from rearing.analysis.metrics import METRICS

_RUN = "condition model seed"
_CORRECT = "1 if the item is correct, and 0 if not. It is empty on a test that is not judged"
_SCORE = "the good or first variant's score, in nats. It is empty on a test of regions"
_MARGIN = "that score less the best other variant's, or by how many nats a prediction holds"
_VERDICT = {
    "correct": _CORRECT,
    "tie": "1 if the good variant ties with the best bad one",
    "identical": "1 if a bad variant reads the same as the good one",
    "score": _SCORE,
    "margin": _MARGIN,
    **{f"correct_{metric}": f"`correct` under `{metric}`" for metric in METRICS},
    **{f"score_{metric}": f"`score` under `{metric}`" for metric in METRICS},
}
_DRAWN_BY = {"seed": "the seed whose corpus it is, under `redraw`"}
_SCORED = {
    "variant": "the variant's name, or `CELL:REGION`",
    "logprob": "its summed log-probability, in nats",
    "tokens": "the number of tokens scored",
    "unigram_logprob": "the same sum under the unigram model",
}
_LOSS = {
    "tokens": "the line's tokens",
    "nats": "its total loss",
    "bytes": "its size in UTF-8, in a perplexity set of your own",
}
_FLOOR = {"floor_nats": "its total loss under the grammar that made it"}
_STEP = {
    "step": "the step that a question names: `untrained`, `area` or a number of updates",
    "trained": "the tokens of the last phase that the weights were trained on",
}
_ACTIONS = {
    "removed": "that an edit removed",
    "displaced": "that made room for added text",
    "injected": "that an edit added",
    "copied": "that the refill copied",
    "replaced": "that were rewritten, in their old form",
    "rewritten": "that were rewritten, in their new form",
    "cut": "that were dropped to match the other conditions",
}

RAW = {
    "runs": Declared(
        "run: one model, reared in one condition, from one seed",
        _RUN,
        {
            "status": "`done`, `failed` or `pending`",
            "error": "why the run failed",
            "parameters": "the number of parameters, or of n-grams",
            "learning_rate": "the highest learning rate",
            "batch_tokens": "the size of a batch, in tokens",
            "updates": "the number of updates, over all phases",
            "tokens_trained": "the tokens trained on, over all phases, with each pass counted",
            "validation_loss": "the validation loss of the weights that were kept, in nats per token",
            "train_loss": "the training loss between the last two validations",
            "unigram_loss": "the loss of a model that knows only how frequent each token is",
            "stopped": "`early`, or at its `limit`",
            "still_improving": "whether the last two validations lowered the loss by over 0.01 nats",
            "seconds": "the time that training took",
            "threads": "the number of threads that it used",
            "device": "where it ran",
            "precision": "the precision that it was trained in",
            "note": "anything unusual in how the model was estimated",
        },
    ),
    "phases": Declared(
        "phase of a run that has several",
        f"{_RUN} phase",
        {
            "source": "a short name for where the phase's corpus came from",
            "corpus_tokens": "the size of that corpus",
            "tokens_trained": "the tokens trained on in this phase",
            "updates": "the updates in this phase",
            "learning_rate": "its rate, at the peak",
            "batch_tokens": "the size of its batches",
            "validation_loss": "the loss after it, on the phase's own validation text",
            "reset": "what was reset before the phase, between commas",
            "freeze": "what was frozen during it, between commas",
        },
    ),
    "exposures": Declared(
        "run and new word",
        _RUN,
        {
            "word": "the new word",
            "in_corpus": "how often the run's corpora have it, summed over its phases",
            "seen": "how often the network had read it by the update whose weights were kept",
        },
    ),
    "curves": Declared(
        "validation during a run",
        _RUN,
        {
            "update": "the updates so far, over all phases",
            "tokens": "the tokens trained on so far, over all phases",
            "train_loss": "the training loss since the validation before, in nats per token",
            "validation_loss": "the loss on the phase's own validation text",
            "learning_rate": "the rate of the last update",
        },
        {"phase": "the phase, from 1"},
    ),
    "trials": Declared(
        "trial of a search for training settings",
        "condition model",
        {
            "trial": "the trial's number",
            "status": "`done`, `diverged`, `failed` or `pending`",
            "learning_rate": "the rate that it tried",
            "batch_tokens": "the size of batch that it tried",
            "validation_loss": "the loss that it reached",
            "chosen": "whether the runs were trained with its settings",
        },
    ),
    "scores": Declared(
        "run, item and variant",
        f"{_RUN} test item",
        _SCORED,
        {
            "mean": "the mean log-probability per token, where scores made elsewhere are means",
            "unigram_mean": "the same mean under the unigram model",
        },
    ),
    "items": Declared("run and item", f"{_RUN} test item cluster metric", _VERDICT),
    "generated": Declared(
        "run and item of a test of generation",
        f"{_RUN} test item",
        {
            "output": "what the model made after the prompt, by greedy decoding",
            "ended": "1 if it then ended the utterance, and 0 if it was cut off",
            "equals": "the target or the rivals that the whole output equals, between commas",
        },
    ),
    "phase_items": Declared(
        "run, item and earlier phase after which the tests were taken",
        f"{_RUN} phase test item cluster metric",
        _VERDICT,
    ),
    "snapshots": Declared(
        "run, item and update whose weights were kept",
        f"{_RUN} test item cluster",
        {"correct": _CORRECT, "update": "the updates so far", "tokens": "the tokens trained on so far"},
        {"phase": "the phase, from 1"},
    ),
    "long": Declared(
        "run and item, with all that a mixed model could name",
        f"{_RUN} test metric",
        {
            "run": "an id of the run",
            "item": "an id of the item that is distinct across tests",
            "cluster": "an id of its cluster that is distinct across tests",
            "correct": _CORRECT,
            "score": _SCORE,
            "margin": _MARGIN,
        },
        users="the covariates, and the columns that the tests name under `groups` and `ratings`",
    ),
    "stimuli": Declared("item of your tests", "test item", users="all the columns of the test's file"),
    "set_aside": Declared(
        "item or line of a perplexity set that is left out for all conditions, and condition that caused it",
        "condition test item",
        {"text": "the text that was looked for"},
        {"reason": "`in training text`, which an empty cell means too, or `dropped by an edit`", **_DRAWN_BY},
    ),
    "perplexity": Declared(
        "run and set",
        f"{_RUN} set",
        {
            "sentences": "the number of sentences",
            "tokens": "the number of tokens, with the end of each sentence",
            "nats": "the total loss",
            "perplexity": "e to the power of the loss per token",
            "bits_per_byte": "the total loss in bits, over the text's size in UTF-8",
            "floor": "the perplexity of the process that made the sentences, if it is known",
            "floor_exact": "whether that floor is exact, and not an upper bound",
            "ending": "the nats per token that are lost on whether the sentence ends",
            "class": "those lost on the next word's class",
            "word": "those lost on the word within its class",
        },
        {
            "text": "an id of the sentences. Only rows with the same id can be compared",
            "unigram": "the perplexity of a unigram model of the run's training text",
            "trigram": "that of a Kneser-Ney trigram",
            "reference_share": "the share of the training text that those two were estimated on",
        },
    ),
    "losses": Declared(
        "run and line of a perplexity set, or of any other text that is taken by sentence",
        f"{_RUN} test item",
        _LOSS,
        _FLOOR,
    ),
    "step_items": Declared(
        "row that `items` would have at another step that a question names",
        f"{_RUN} test item cluster metric",
        {**_VERDICT, **_STEP},
    ),
    "step_scores": Declared(
        "row that `scores` would have at such a step", f"{_RUN} test item", {**_SCORED, **_STEP}
    ),
    "step_losses": Declared(
        "row that `losses` would have at such a step", f"{_RUN} test item", {**_LOSS, **_STEP}, _FLOOR
    ),
    "unknown": Declared(
        "run and test that has words which the run's tokenizer lacks",
        f"{_RUN} test",
        {
            "tokens": "the test's tokens, prefixes included, before any item was set aside",
            "unknown": "how many of them stand for unknown words",
            "examples": "the five commonest of those words, between spaces",
        },
    ),
    "unseen": Declared(
        "condition and test of items, or set of a grammar, that has words which its training text never has",
        "condition test",
        {
            "items": "the test's items or sentences, before any were set aside for being in training text",
            "affected": "how many of them have such a word, in any variant or in the prefix",
            "words": "the number of distinct such words",
            "examples": "the five that are in the most items, between spaces",
        },
        _DRAWN_BY,
    ),
    "lengths": Declared(
        "run, test set of a grammar, and length of sentence",
        f"{_RUN} set",
        {
            "length": "the length, in words",
            "sentences": "the number of sentences of that length",
            "tokens": "their tokens",
            "nats": "their total loss",
            "floor_nats": "their total loss under the process that made them",
        },
    ),
    "accounting": Declared(
        "condition's corpus",
        "condition",
        {"utterances": "the utterances of the training text", "tokens_final": "its tokens"},
        {
            **_DRAWN_BY,
            "source": "a short name for where the corpus came from",
            "tokens_original": "the tokens before any edit",
            "tokens_own": "the tokens under the condition's own tokenizer, if it has one",
            **{f"tokens_{action}": f"the tokens {which}" for action, which in _ACTIONS.items()},
            **{f"utterances_{action}": f"the utterances {which}" for action, which in _ACTIONS.items()},
            "validation_left_out": "the validation lines that left, because some condition trains on them"
            " or an edit dropped them",
            "unknown_share": "the share of the validation tokens that a word tokenizer does not know",
            "unreached_share": "the share of the utterances that edits with no `reach` reworded",
        },
    ),
    "edits": Declared("note on an edit", "condition", {"note": "what the edit did"}, _DRAWN_BY),
    "changes": Declared(
        "line that left a corpus or came into it",
        "condition",
        {
            "action": f"one of {', '.join(f'`{action}`' for action in _ACTIONS)}",
            "reason": "the construction or edit that caused it",
            "utterance": "the line's number, from 0. Added lines follow the corpus's own",
            "tokens": "its tokens",
            "text": "its text",
            "start": "the character at which the construction starts",
            "end": "the character after its end",
            "before": "what a rewritten line was",
        },
        {"phase": "the phase whose corpus it is", **_DRAWN_BY},
    ),
    "instances": Declared(
        "run and construction",
        _RUN,
        {
            "construction": "the construction's name",
            "in_corpus": "its instances in the training text, over all phases",
            "seen": "how many the run was trained on whole, within one block, with each pass counted",
        },
    ),
    "tests": Declared(
        "test",
        "test metric chance",
        {
            "items": "the number of items, before any were set aside",
            "alternatives": "the number of variants of an item",
            "judged": "whether its items can be right or wrong",
            "cluster": "the column by which its items are clustered",
            "paired_items": "whether all conditions have the same items",
        },
        {
            "has_regions": "whether its sentences are in regions",
            "first_variant": "the good variant's name, or the one that a preference is for",
            "part_of": "the study's test, if this is one of several outcomes of its items",
        },
    ),
    "models": Declared("model", "model", {"architecture": "its `type`", "stack": "its `stack`, or `none`"}),
    "covariates": Declared(
        "condition", "condition", users="a grammar's switches, the swept values and your own covariates"
    ),
}
