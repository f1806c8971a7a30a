"""Construction files: classes of words, a token or dependency pattern with slots, a filter and examples."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rearing.corpus.annotation.word_classes import WordClass
from rearing.corpus.constructions.expression import Chain, Expression, Slot, classes_in
from rearing.corpus.constructions.reader import Labels, Reader, annotations_in
from rearing.corpus.constructions.schema import ConstructionSchema
from rearing.corpus.constructions.tree import Trees
from rearing.corpus.constructions.utterance import takes_utterance
from rearing.errors import InputError
from rearing.inputs.presets import locate
from rearing.inputs.python.usercode import UserCode, names_code, read_code
from rearing.inputs.yamlfile import Document, Place, read_yaml

# Raise it when the same file would give other matches, so that results made from them are made again.
MATCHING_VERSION = 1
MAX_BASES = 10  # files that one construction builds on

_MARKED_SLOT = re.compile(r"\[([\w-]+) ([^\[\]]+)\]")

_File = tuple[Document, ConstructionSchema]


@dataclass(frozen=True)
class Example:
    """A sentence that the pattern must match, or must not, and its place in the file."""

    text: str
    positive: bool
    slots: tuple[tuple[str, tuple[int, int]], ...]  # those that were marked, as [noun days]
    place: Place


@dataclass(frozen=True)
class Construction:
    """What counts as an instance, from `open_construction`. A `Detector` searches for it."""

    name: str
    description: str
    pattern: Chain | Trees | UserCode
    slots: tuple[str, ...]  # empty for the user's code, whose slots are not known in advance
    filter: Expression | None
    examples: tuple[Example, ...]
    labels: Labels = field(compare=False, repr=False)
    document: Document = field(compare=False, repr=False)
    files: tuple[Path, ...] = field(compare=False, repr=False)  # its own, then its bases or imports
    optional_labels: frozenset[str] = frozenset()

    @property
    def fingerprint(self) -> str:
        """A hash of what decides the matches, for cache keys.

        In YAML, comments, examples and the names of classes do not. In Python, the file's whole source does,
        with the modules that it imports and the files that it is said to read.
        """
        pattern = self.pattern
        decisive: object = pattern
        if isinstance(pattern, UserCode):
            others = (pattern.modules, pattern.reads) if pattern.modules or pattern.reads else ()
            decisive = (pattern.name, pattern.source, *others)
        elif isinstance(pattern, Trees) and pattern.subtrees:
            decisive = (pattern, pattern.subtrees)
        return hashlib.sha256(ascii((MATCHING_VERSION, decisive, self.filter)).encode()).hexdigest()

    @property
    def annotations(self) -> frozenset[str]:
        """The annotations that the pattern tests."""
        tested = annotations_in(self.classes)
        return tested | {"dep"} if self.tree else tested

    @property
    def classes(self) -> list[WordClass]:
        """The classes of words in the pattern. The user's code has none."""
        if isinstance(self.pattern, Trees):
            return self.pattern.classes
        return list(classes_in(self.pattern)) if isinstance(self.pattern, Chain) else []

    @property
    def tree(self) -> bool:
        """Whether it is a dependency pattern, whose slots may stand in any order and far apart."""
        return isinstance(self.pattern, Trees)

    @property
    def is_code(self) -> bool:
        """Whether it is a function of the user's, whose slots are not known in advance."""
        return isinstance(self.pattern, UserCode)

    @property
    def needs_pipeline(self) -> bool:
        """Whether a spaCy pipeline decides its matches in plain text, if only by cutting the words.

        To tell, the user's file is run.
        """
        return not isinstance(self.pattern, UserCode) or takes_utterance(self.pattern.load())


def open_construction(reference: str, base: Path = Path(), reads: Sequence[Path] = ()) -> Construction:
    """Whatever a user names as a construction: a YAML file, a preset, or FILE.py:FUNCTION.

    Files are relative to `base`. A function gives its name to the construction, and none of the user's code
    runs until a `Detector` is made. `reads` are the other files on which a function's results depend.
    """
    if not names_code(reference):
        return load_construction(locate("construction", reference, base))
    code = read_code(reference, base, reads)
    files = tuple(code.paths(base))
    return Construction(code.name, "", code, (), None, (), {}, Document(code.file), files)


def load_construction(path: Path) -> Construction:
    """The construction in a YAML file, with all that it inherits. Its examples are not checked yet."""
    paths, files = _with_bases(path)
    document, schema = files[-1]
    reader = Reader(document)
    _define_classes(reader, files)
    # A filter is written for one pattern, so nothing is inherited from before the last pattern.
    last_pattern = max(index for index, (_, one) in enumerate(files) if one.pattern or one.tree)
    files = files[last_pattern:]
    reader.document, with_pattern = files[0]
    pattern = reader.trees(with_pattern.tree) if with_pattern.tree else reader.pattern(with_pattern.pattern)
    declared = _last_filter(reader, files)
    slots = _slots(pattern)
    examples = []
    for kind in ("positive", "negative"):
        for index, text in enumerate(getattr(schema.examples, kind)):
            examples.append(_example(text, kind, index, slots))
    return Construction(
        name=schema.name or path.stem,
        description=schema.description,
        pattern=pattern,
        slots=slots,
        filter=declared,
        examples=tuple(examples),
        labels=reader.labels,
        document=document,
        files=tuple(paths),
        optional_labels=frozenset(label for _, one in files for label in one.optional_labels),
    )


def _define_classes(reader: Reader, files: list[_File]) -> None:
    """A class that is redefined keeps its place, so that the classes and patterns made from it follow."""
    definitions = defaultdict(list)
    for document, schema in files:
        for name, conditions in schema.classes.items():
            definitions[name].append((document, conditions))
    for name, in_each_file in definitions.items():
        for document, conditions in in_each_file:
            reader.document = document
            reader.define(name, conditions)


def _last_filter(reader: Reader, files: list[_File]) -> Expression | None:
    """An empty `filter:` drops an inherited one."""
    for document, schema in reversed(files):
        if "filter" in schema.model_fields_set:
            reader.document = document
            return reader.filter(schema.filter) if schema.filter else None
    return None


def _with_bases(path: Path) -> tuple[list[Path], list[_File]]:
    """The paths as they were followed; and the files that it is based on, and then its own."""
    files: list[_File] = []
    paths = []
    while True:
        paths.append(path)
        document = read_yaml(path)
        schema = document.validate(ConstructionSchema)
        files.insert(0, (document, schema))
        if schema.pattern and schema.tree:
            raise document.error(("tree",), "a construction has a 'pattern' or a 'tree'. Remove one.")
        if not schema.based_on:
            if not schema.pattern and not schema.tree:
                raise document.error((), "the key 'pattern' is missing. Add it, or 'tree' or 'based_on'.")
            return paths, files
        try:
            path = locate("construction", schema.based_on, path.parent)
        except InputError as error:
            raise document.error(("based_on",), str(error)) from None
        if path.resolve() in map(Path.resolve, paths):
            message = f"'{schema.based_on}' leads back to this file. A construction cannot build on itself."
            raise document.error(("based_on",), message)
        if len(files) > MAX_BASES:
            raise document.error(("based_on",), f"the chain of files is over the limit of {MAX_BASES}.")


def _slots(pattern: Chain | Trees) -> tuple[str, ...]:
    if isinstance(pattern, Chain):
        return tuple(part.name for part in pattern.parts if isinstance(part, Slot))
    names = []
    for tree in pattern.trees:
        absent = set()
        for node in tree:
            if node.presence == "absent" or node.relative in absent:
                absent.add(node.name)
            else:
                names.append(node.name)
    return tuple(dict.fromkeys(names))


def _example(marked: str, kind: str, index: int, names: tuple[str, ...]) -> Example:
    text, slots, done = "", [], 0
    for mark in _MARKED_SLOT.finditer(marked):
        if mark[1] in names:  # transcripts have brackets of their own
            text += marked[done : mark.start()]
            slots.append((mark[1], (len(text), len(text) + len(mark[2]))))
            text, done = text + mark[2], mark.end()
    return Example(text + marked[done:], kind == "positive", tuple(slots), ("examples", kind, index))
