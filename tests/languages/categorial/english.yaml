description: Enough English for the paper's four worked derivations, with every rule unrestricted
atoms: [S, NP, CONJ]
classes:
  NAME: {words: [Bart, Lisa, Kim, television, the_children, the_park], category: NP}
  VI: {words: [played], category: S\NP}
  VT: {words: [met, watched], category: (S\NP)/NP}
  P: {words: [in], category: (NP\NP)/NP}
  REL: {words: [whom], category: (NP\NP)/(S/NP)}
  ADJ: {words: [old], category: NP/NP}
  CONJ: {words: [and], category: CONJ}
rules:
  composition: {harmonic: 2, crossed: 2}
  permutation: free
  coordination: {conjunction: CONJ}
