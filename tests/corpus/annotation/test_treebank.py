import conllu
import pytest

from rearing.corpus.annotation.treebank import Treebank, write_treebank
from rearing.corpus.constructions.construction import open_construction
from rearing.corpus.constructions.detect import Detector, checked_detectors
from rearing.corpus.formats.conllu import read_conllu
from rearing.corpus.formats.utterances import is_treebank, read_utterances, text_files
from rearing.errors import InputError

GERMAN = """\
# sent_id = 1
# text = Er wurde zum Arzt gebracht.
1|Er|er|PRON|PPER|Number=Sing|6|nsubj:pass|_|_
2|wurde|werden|AUX|VAFIN|_|6|aux:pass|_|_
3-4|zum|_|_|_|_|_|_|_|_
3|zu|zu|ADP|APPR|_|5|case|_|_
4|dem|der|DET|ART|_|5|det|_|_
5|Arzt|Arzt|NOUN|NN|_|6|obl|_|_
5.1|ging|gehen|VERB|VVFIN|_|_|_|6:conj|_
6|gebracht|bringen|VERB|VVPP|_|0|root|_|SpaceAfter=No
7|.|.|PUNCT|$.|_|6|punct|_|_

1|Sie|sie|PRON|PPER|_|2|nsubj|_|_
2|lacht|lachen|VERB|VVFIN|_|0|root|_|SpaceAfter=No
3|.|.|PUNCT|$.|_|2|punct|_|_
""".replace("|", "\t")
TEXTS = ["Er wurde zum Arzt gebracht.", "Sie lacht."]


@pytest.fixture
def save(tmp_path):
    def save(text=GERMAN):
        (tmp_path / "de.conllu").write_text(text, encoding="utf-8", newline="")
        return tmp_path / "de.conllu"

    return save


@pytest.fixture
def search(save, tmp_path):
    """The detector, and the slots of each instance."""

    def search(construction, texts=TEXTS, treebank=GERMAN):
        (tmp_path / "mine.yaml").write_text(construction)
        loaded = open_construction("mine.yaml", tmp_path)
        with checked_detectors([loaded], [save(treebank)], "en_core_web_sm") as (detector,):
            found = [(texts[i], match) for i, matches in detector.find(texts) for match in matches]
        return detector, [{name: text[a:b] for name, (a, b) in one.slots.items()} for text, one in found]

    return search


@pytest.mark.parametrize(
    "text",
    [GERMAN, "\ufeff" + GERMAN.replace("\n", "\r\n"), f"\n# title\n\n{GERMAN}\n\n", GERMAN.split("\n", 2)[2]],
    ids=["clean", "windows", "padded", "no text line"],
)
def test_multiword_tokens_and_empty_nodes(save, text):
    first, second = read_conllu(save(text))
    assert [first.text, second.text] == TEXTS
    words, (starts, ends, _, heads) = first.analysis
    assert words == ["Er", "wurde", "zu", "dem", "Arzt", "gebracht", "."]
    assert [first.text[a:b] for a, b in zip(starts, ends, strict=True)][1:5] == [
        "wurde",
        "zum",
        "zum",
        "Arzt",
    ]
    assert heads == [5, 5, 4, 4, 5, 5, 5]


def test_a_real_treebank_is_read_as_the_conllu_library_reads_it(shared_data, tmp_path):
    (file,) = text_files([shared_data / "ud"])
    theirs = conllu.parse(file.read_text(encoding="utf-8"))
    passives = 0
    for ours, sentence in zip(read_conllu(file), theirs, strict=True):
        rows = [row for row in sentence if isinstance(row["id"], int)]
        words, (starts, ends, (tags, _, _, _, deps), heads) = ours.analysis
        assert ours.text == sentence.metadata["text"]
        assert [(row["form"], row["xpos"], row["deprel"]) for row in rows] == [
            *zip(words, tags, deps, strict=True)
        ]
        assert [row["head"] or row["id"] for row in rows] == [head + 1 for head in heads]
        assert [ours.text[a:b] for a, b in zip(starts, ends, strict=True)] == words
        passives += len({row["head"] for row in rows if row["deprel"] == "aux:pass"})
    with checked_detectors([open_construction("passive")], [file], "en_core_web_sm") as (detector,):
        found = detector.find(utterance.text for utterance in read_utterances([file]))
        assert len(theirs) == 2001 and sum(len(matches) for _, matches in found) == passives == 162


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2\twurde\t", "2 wurde ", "line 4: expected 10 fields"),
        ("\t6\taux", "\tsix\taux", "line 4: .*must be numbers"),
        ("\t6\taux", "\t9\taux", "line 4: the head '9'"),
        ("\t0\troot", "\t5\troot", r"line \d+: .*circle"),
        ("\n\n", "\n", "line 12: expected word 8"),
        ("3-4", "3-9", "line 5: .*multiword token are missing"),
        ("= Er wurde", "= Er war", "line 4: the word is 'wurde'"),
        ("gebracht.\n", "gebracht. Ja\n", "line 11: .*goes on with 'Ja'"),
    ],
    ids=range(8),
)
def test_a_fault_is_reported_with_its_line(save, old, new, message):
    with pytest.raises(InputError, match=f"de.conllu, {message}"):
        list(read_conllu(save(GERMAN.replace(old, new, 1))))


def test_an_empty_file_is_explained(search):
    with pytest.raises(InputError, match="de.conllu: there is no sentence"):
        search("based_on: passive", treebank="# only a comment\n")


def test_accents_may_be_encoded_either_way_within_a_sentence(save):
    composed = GERMAN.replace("Arzt", "Ärzte")
    expected = list(read_conllu(save(composed)))
    assert list(read_conllu(save(composed.replace("Ärzte", "A\u0308rzte", 1)))) == expected


def test_any_language_is_searched_without_a_tagger(search, monkeypatch):
    monkeypatch.setattr("rearing.corpus.constructions.detect.Annotator", None)
    assert search("based_on: passive")[1] == [{"subject": "Er", "auxiliary": "wurde", "verb": "gebracht"}]
    assert search("pattern: [fused: word=zu pos=DET, noun: tag=NN]")[1] == [{"fused": "zum", "noun": "Arzt"}]


def test_text_outside_the_treebank_is_counted_unless_words_suffice(search):
    texts = ["Er lacht.", *TEXTS]
    detector, found = search("pattern: [verb: lemma=lachen]", texts)
    assert (detector.unannotated, found) == (1, [{"verb": "lacht"}])
    detector, found = search("pattern: [verb: word=lacht]", texts)
    assert (detector.unannotated, found) == (0, [{"verb": "lacht"}] * 2)


def test_a_text_with_two_analyses_matches_if_either_does(search):
    both = GERMAN.replace("aux:pass", "aux") + "\n" + GERMAN
    detector, found = search("based_on: passive", treebank=both)
    assert (detector.ambiguous, len(found)) == (1, 1)


def test_a_label_that_the_treebank_lacks_is_refused_only_if_nothing_can_match(search, caplog):
    with pytest.raises(InputError, match="line 1: .*no dep 'aux:pas'. Did you mean 'aux:pass'"):
        search("pattern: dep=aux:pas")
    assert search("pattern: [noun: tag=NN | tag=NE]")[1] == [{"noun": "Arzt"}]
    assert "the treebank never uses: tag=NE." in caplog.text
    with pytest.raises(InputError, match="needs 'morph', which the treebank leaves empty"):
        search("pattern: morph=Number=Sing", treebank=GERMAN.replace("Number=Sing", "_"))


def test_an_example_is_checked_if_it_is_in_the_treebank(search):
    with pytest.raises(InputError, match="does not match 'Sie lacht.'.*Sie/nsubj/of:lacht"):
        search("based_on: passive\nexamples: {positive: [Nicht da., Sie lacht.]}")


def test_a_treebanks_folder_gives_neither_its_licence_nor_its_plain_copy(save, tmp_path):
    for name in ("LICENSE.txt", "de.txt"):
        (tmp_path / name).write_text("Words.")
    assert [save()] == text_files([tmp_path]) and is_treebank([save()])
    with pytest.raises(InputError, match="cannot be mixed"):
        is_treebank([save(), tmp_path / "de.txt"])


def test_a_stored_treebank_that_is_cut_short_is_refused(save, tmp_path):
    write_treebank([save()], tmp_path / "stored")
    assert len(Treebank(tmp_path / "stored").analyses(TEXTS[1])) == 1
    file = tmp_path / "stored" / "sentences.arrow"
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        Detector(open_construction("passive"), treebank=tmp_path / "stored")
