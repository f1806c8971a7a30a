"""The edits that a condition can make. Each is named by its first key, and has three methods.

`check` reads what the edit names and refuses what is wrong, before any work. `apply` changes a draft of the
training text, and gives notes for the report. `describe` words the edit for the methods text. An edit that
can reach validation text and tests also has `reword`.
"""

from typing import Annotated

from rearing.corpus.edits.balance import Balance
from rearing.corpus.edits.inject import Inject
from rearing.corpus.edits.keep import Keep
from rearing.corpus.edits.linearize import Linearize
from rearing.corpus.edits.mark import Mark
from rearing.corpus.edits.permute import Permute
from rearing.corpus.edits.remove import Remove
from rearing.corpus.edits.remove_random import RemoveRandom
from rearing.corpus.edits.reorder import Reorder
from rearing.corpus.edits.rewrite import Rewrite
from rearing.inputs.families import told_by_key

Edit = Remove | Inject | Reorder | Balance | RemoveRandom | Keep | Rewrite | Permute | Mark | Linearize
EditInFile = Annotated[Edit, told_by_key(Edit, "an edit")]
