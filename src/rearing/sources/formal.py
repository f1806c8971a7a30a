"""`formal`: brackets, copies, counting and random tokens, each with a test set whose floor is exact."""

from functools import partial
from pathlib import Path

from rearing.files import seal
from rearing.inputs.references import Resolved, Scope
from rearing.languages.drawn import TRAIN, VALIDATION, show_lengths
from rearing.languages.formal.sampler import FormalSettings, Sampler
from rearing.sources.checked import CheckedSource, Lexicon
from rearing.sources.drawn import sizes_of, words_of, write_language, write_training


class FormalSource(FormalSettings):
    """docs/formal-languages.md says what its keys mean."""

    def check(self, scope: Scope) -> list[CheckedSource]:
        sizes, vocabulary = self.sizes, Sampler(self).vocabulary
        for needed in (TRAIN, VALIDATION):
            if needed not in sizes:
                raise scope.error(f"a study needs the set '{needed}'. Give it sentences.", "sentences")
        tested = {name: size for name, size in sizes.items() if name not in (TRAIN, VALIDATION)}
        lexicon = Lexicon(
            id=seal(vocabulary),
            size=len(vocabulary) + 1,
            longest=max(self.lengths_of(name)[-1] for name in sizes) + 1,
            # Languages with the same words and lengths can be compared, each against its own floor.
            sample_id=seal([vocabulary, sorted(tested.items()), self.lengths, self.longer, self.seed]),
            sets=tuple(tested),
        )
        lengths = self.lengths_of(TRAIN)
        wording = f"{sizes[TRAIN]:,} strings of {self.language.describe()}"
        wording += (
            f" (of {show_lengths((lengths[0], lengths[-1]))}; drawn independently of the other sets, so"
        )
        checked = CheckedSource(
            source=self,
            named=scope.resolved(),
            name=self.formal,
            wording=f"{wording} some may be in those too)",
            sizes=partial(sizes_of, partial(Sampler, self), self.seed),
            size_asked=f"{sizes[TRAIN]} sentences" if TRAIN in self.sentences else "",
            condition=self.formal,
            lexicon=lexicon,
            words_drawn=partial(words_of, partial(Sampler, self), self.seed),
            seed=self.seed,
        )
        return [checked]

    def write(self, named: Resolved, folder: Path) -> None:
        write_language(Sampler(self), self.seed, folder)

    def regenerate(self, named: Resolved, made: Path, seed: int, barred: set[str], folder: Path) -> None:
        """See `Generating`."""
        write_training(Sampler(self), made, seed, barred, folder)
