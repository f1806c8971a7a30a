import numpy as np
import pytest
import torch
from tokenizers import processors
from transformers import AutoConfig, AutoModelForMaskedLM, PreTrainedTokenizerFast

from rearing.corpus.tokenizer import train_bpe
from rearing.errors import InputError
from rearing.models.architectures import architecture
from rearing.models.objectives import MASK
from rearing.scoring.measures.surprisal import word_surprisals
from rearing.scoring.measures.variants import score_items
from rearing.scoring.scorers.load import load_model
from rearing.scoring.scorers.neural import masked_network_model
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

ITEMS = """\
item,prefix,good,bad
1,The souvenirs,were overpriced.,was overpriced.
2,,A hedgehog's burrow is small.,A hedgehog's burrow are small.
3,Who did the xylophonist,see?,see him?
"""


def by_minicons(name, rows):
    from minicons.scorer import MaskedLMScorer

    scorer, scores = MaskedLMScorer(name), []
    scorer.tokenizer.batch_encode_plus = scorer.tokenizer.__call__  # Its name before transformers 5.
    options = {"reduction": lambda values: values.sum().item(), "PLL_metric": "within_word_l2r"}
    for prefix, target in zip(rows["prefix"], rows["target"], strict=True):
        if prefix:
            scores += scorer.conditional_score([prefix], [target], **options)
        else:
            scores += scorer.sequence_score([target], **options)
    return scores


def save(folder, kind):
    tokenizer = train_bpe([ITEMS], 290, False)
    tokenizer.add_special_tokens(["<s>", "</s>", "<mask>", "<pad>"])
    around = [(name, tokenizer.token_to_id(name)) for name in ("<s>", "</s>")]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", None, around)
    names = {"cls_token": "<s>", "sep_token": "</s>", "mask_token": "<mask>", "pad_token": "<pad>"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **names).save_pretrained(folder)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = AutoConfig.for_model(
        kind, vocab_size=294, max_position_embeddings=40, initializer_range=1.0, pad_token_id=1, **sizes
    )
    torch.manual_seed(0)
    AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(("kind", "room"), [("bert", 38), ("roberta", 36)])
def test_a_hugging_face_model_gives_the_scores_of_minicons_up_to_its_length(kind, room, tmp_path, items):
    name, rows = save(tmp_path / kind, kind), items(ITEMS)
    model = load_model(name, "cpu")
    assert list(score_items(model, rows)["logprob"]) == pytest.approx(by_minicons(name, rows), abs=1e-3)
    longest = "~" * (room - 1)  # After a token for the space.
    assert score_items(model, items(f"item,good,bad\n1,{longest},a\n"))["tokens"][0] == room
    with pytest.raises(InputError, match=f"has {room + 1} tokens, and the model reads at most {room}"):
        score_items(model, items(f"item,good,bad\n1,{longest}~,a\n"))


def test_a_study_knows_a_pretrained_model_for_a_masked_one(tmp_path):
    save(tmp_path / "bert", "bert")
    (tmp_path / "items.csv").write_text(ITEMS)
    study = tmp_path / "study.yaml"
    study.write_text("models: {b: {type: pretrained, name: bert}}\ntests: {t: {items: items.csv}}\n")
    assert "pseudo-log-likelihood" in make_plan(load_study(study)).design["model_wording"]["b"]
    for key, value, message in (
        ("tests.t.metric", "slor", "gives none"),
        ("models.b.bos", False, "its start"),
    ):
        with pytest.raises(InputError, match=message):
            make_plan(load_study(study, {key: value}))


def test_distilbert_gives_the_scores_of_minicons(distilbert, items):
    rows = items(ITEMS)
    ours = score_items(load_model(distilbert, "cpu"), rows)["logprob"]
    assert list(ours) == pytest.approx(by_minicons(distilbert, rows), abs=1e-3)


@pytest.fixture
def own():
    torch.manual_seed(0)
    tokenizer = train_bpe(["the cat sat"] * 2, 300, False)
    settings = architecture({"type": "gpt", "layers": 2, "width": 16, "objective": "masked"})
    network = settings.build(tokenizer.get_vocab_size()).eval()
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.3)
    return network, masked_network_model(network, tokenizer, 32)


def test_a_run_hides_each_token_with_the_rest_of_its_word(own, items):
    network, model = own
    the, *word, sat = model.tokenizer.encode("the cats sat").ids
    assert len(word) == 2
    expected = 0.0
    for read, column, token in (
        ([0, the, MASK, MASK, sat, 0], 1, word[0]),
        ([0, the, word[0], MASK, sat, 0], 2, word[1]),
        ([0, the, *word, MASK, 0], 3, sat),
    ):
        features = network.features_with(torch.tensor([read]), torch.tensor([6]))[0, column]
        expected += (network.output @ features).log_softmax(0)[token].item()
    scores = score_items(model, items("item,prefix,good,bad\n1,the,cats sat,cat\n"), end=True)
    assert scores["logprob"][0] == pytest.approx(expected, abs=1e-4) and scores["tokens"][0] == 3
    assert scores["unigram_logprob"].isna().all()


def test_regions_have_the_whole_sentence_in_view_and_add_up_to_it(own, items):
    table = "item,kind,a,b,c\n1,x,the,cats,sat\n1,y,the,cats,cat\n"
    regions = score_items(own[1], items(table, factors="kind", regions=["a", "b", "c"]))["logprob"]
    whole = score_items(own[1], items("item,good,bad\n1,the cats sat,the cats cat\n"))["logprob"]
    by_cell = regions.to_numpy().reshape(2, 3)
    assert by_cell.sum(1) == pytest.approx(whole.to_numpy(), abs=1e-4)
    assert not np.isclose(by_cell[0, 1], by_cell[1, 1])


def test_it_gives_no_surprisals(own):
    with pytest.raises(InputError, match="sees later words, so it gives no surprisals"):
        word_surprisals(own[1], ["the cat"])
