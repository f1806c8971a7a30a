import pytest
import torch

from rearing.models.architectures import architecture
from rearing.models.saved import save_network, weights
from rearing.training import muon
from rearing.training.muon import Muon, inner_matrices, orthogonalize
from rearing.training.optimizer import Optimizer
from rearing.training.phases import Handover, save_optimizer
from rearing.training.settings import Training

GPT = architecture({"type": "gpt", "layers": 2, "width": 8, "dropout": 0.1})
MUON = Training(block_length=8, batch_tokens=64, epochs=3, learning_rate=0.02, optimizer="muon")


@pytest.mark.parametrize("shape", [(3, 8, 32), (3, 32, 8)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("scale", [1e-7, 100])
def test_singular_values_come_near_one_and_singular_vectors_stay(shape, dtype, scale):
    matrices = scale * torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    values = left.mT @ orthogonalize(matrices, 4, dtype).float() @ right.mT
    diagonal = values.diagonal(dim1=1, dim2=2)
    assert diagonal.min() > 0.6 and diagonal.max() < 1.25
    assert (values - diagonal.diag_embed()).abs().max() < 0.1
    assert not orthogonalize(0 * matrices, 4, dtype).any()


def test_it_is_torchs_muon_and_adamw_but_for_the_orthogonalization(monkeypatch):
    def normalized(x, *_):
        return x / x.norm(dim=(-2, -1), keepdim=True)

    monkeypatch.setattr(muon, "orthogonalize", normalized)
    monkeypatch.setattr(torch.optim._muon, "_zeropower_via_newtonschulz", normalized)
    ours, theirs = GPT.build(10), GPT.build(10)
    theirs.load_state_dict(ours.state_dict())
    optimizer = Optimizer(ours, 0.3, 1e9, (0.8, 0.9), Muon(inner_matrices(ours), 2.0, 0.7, 4))
    plain = [
        torch.optim.Muon(theirs.layers.parameters(), 0.1, weight_decay=0.3, momentum=0.7),
        torch.optim.AdamW([theirs.embedding, theirs.output], 0.05, (0.8, 0.9), weight_decay=0.3),
    ]
    for _ in range(3):
        for one, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            other.grad = one.grad.normal_().clone()
        optimizer.step(0.05)
        for each in plain:
            each.step()
    torch.testing.assert_close(weights(ours), weights(theirs))


@pytest.mark.parametrize("kind", ["gpt", "opt", "transformer", "lstm"])
def test_every_network_learns_by_it_and_no_table_is_among_its_matrices(kind, fit):
    trained = fit(architecture({"type": kind, "layers": 1, "width": 16}), MUON)
    assert trained.validation_loss < trained.progress.log[0]["validation_loss"] - 0.1
    matrices = inner_matrices(trained.network)
    assert matrices and not [name for name in matrices if "embed" in name or name == "output"]


@pytest.mark.parametrize("at", [5, 20])
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_the_whole_recipe_resumes_exactly(at, precision, fit, same, killed, tmp_path, monkeypatch):
    monkeypatch.setattr("rearing.models.sampled_loss.LEAST_SAMPLE", 3)
    recipe = {"new_edges": True, "average": 0.5, "output_sample": 0.3, "cooldown": 0.5, "products": "fastest"}
    settings = MUON.model_copy(update={**recipe, "precision": precision})
    killed(GPT, settings, at, tmp_path / "checkpoint")
    resumed, unbroken = fit(GPT, settings, checkpoint=tmp_path / "checkpoint"), fit(GPT, settings)
    assert same(resumed, unbroken)
    assert resumed.progress.log == unbroken.progress.log
    assert not same(unbroken, fit(GPT, settings.model_copy(update={"output_sample": None})))


def test_a_later_phase_takes_over_momentum_only_where_it_fits(fit, same, tmp_path):
    first = fit(GPT, MUON)
    save_network(tmp_path, first.network, GPT, 10)
    save_optimizer(tmp_path, first)

    def second(*reset, settings=MUON, freeze=()):
        return fit(GPT, settings, handover=Handover(tmp_path, 2, reset), freeze=freeze)

    body_only = {"freeze": ["embeddings"]}
    assert not same(second(**body_only), second("optimizer", **body_only))
    assert same(second("body", **body_only), second("body", "optimizer", **body_only))
    adamw = MUON.model_copy(update={"optimizer": "adamw"})
    assert same(second(settings=adamw, **body_only), second("optimizer", settings=adamw, **body_only))
    for part, kept in (("embeddings", "output"), ("body", "layers.1.widen")):
        before, after = weights(first.network), weights(second(freeze=[part]).network)
        unchanged = {name for name in before if torch.equal(before[name], after[name])}
        assert kept in unchanged and len(unchanged) == (2 if part == "embeddings" else 12)
