# What `rearing data get` fetches. A file's address is its data set's, followed by `path` or else by its name.
# No address here has been tried. A file without `sha256` has no known checksum: its first copy's is recorded.

babylm:
  about: BabyLM 2023, with 100M and 10M words for training, and the dev and test sets (a 253 MB archive)
  terms: those of its sources, among them CHILDES, the BNC, OpenSubtitles and Wikipedia
  # The published address, which names a branch and no commit.
  address: https://github.com/babylm/babylm.github.io/raw/main/
  files:
    babylm_data.zip:
      # From one of two published Git LFS pointers, not from a copy of the archive.
      sha256: 1337771192c61fa38c7eca2ef535f568c19270789b114fe7c60fe23e4314ab57
      unpack:
        babylm_100M: babylm_data/babylm_100M
        babylm_10M: babylm_data/babylm_10M
        babylm_dev: babylm_data/babylm_dev
        babylm_test: babylm_data/babylm_test

aann-stimuli:
  about: Mahowald's 12,960 AANN stimuli, their corruptions in three orders, and human ratings
  terms: MIT; Misra and Mahowald 2024, Mahowald 2023
  address: https://raw.githubusercontent.com/kanishkamisra/aannalysis/fbe22f9f139ec09fd79321e105d2e01d7958337d/data/
  # The checksums are of copies of this commit's files.
  files:
    aanns_good.csv:
      path: mahowald-aann/aanns_good.csv
      sha256: 4f592724a450108b73e3f7922c7289c764048e8c76abb494d8b864896518e759
    aanns_meta.csv:
      path: mahowald-aann/aanns_meta.csv
      sha256: 3ffcb45e93ce0548a15b0d24668d1f1a09ca8d46af1e7af401e257f6df1be55d
    mturk_ratings_20231004.csv:
      sha256: 5b223863c80d50b47d6536eba61dcc91ddf5545dab5726fc1ca07d39c5a7726b
    aann_corruption.csv:
      path: mahowald-aann/corruption.csv
      sha256: acc03e82c7860cf17431a6d64247d16934417ee5b493dcc7499413b3d049a78d
    anan_corruption.csv:
      path: mahowald-anan/corruption.csv
      sha256: bc95728537984610b5dc2bdeda321ef637767b6bc7e2ee2ea7cd7d80a4e05016
    naan_corruption.csv:
      path: mahowald-naan/corruption.csv
      sha256: cc781a737ef4ad4d005b200c7e9a15729d1199252130de72b9f0103b7d7acc23

aann-sentences:
  about: the 2,448 BabyLM utterances in which Misra and Mahowald's detector found an AANN
  terms: the repository is MIT; the sentences are excerpts of BabyLM, under its terms
  address: https://raw.githubusercontent.com/mahowak/aann-public/c8095a0008cd6538717de5cc937f90ce5944e688/aann-sents/
  # No checksum is known.
  files:
    aann_sentences.txt: {}

aann-scores:
  about: Misra and Mahowald's published scores for each stimulus, from their models and baselines
  terms: MIT; Misra and Mahowald 2024
  address: https://raw.githubusercontent.com/kanishkamisra/aannalysis/fbe22f9f139ec09fd79321e105d2e01d7958337d/
  # No checksums are known: the copies that Rearing is tested with hold only the rated items.
  files:
    fourgrams/babylm.csv:
      path: results/fourgrams/babylm.csv
    gpt2/gpt2.csv:
      path: data/results/mahowald/gpt2.csv
    mahowald-aann/4gram.csv:
      path: results/mahowald-aann/4gram.csv
    mahowald-aann/gpt2-xl.csv:
      path: results/mahowald-aann/gpt2-xl.csv
    mahowald-aann/meta-llama_Llama-2-7b-hf.csv:
      path: results/mahowald-aann/meta-llama_Llama-2-7b-hf.csv
    mahowald-aann/smolm-autoreg-bpe-babylm-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-babylm-1e-3.csv
    mahowald-aann/smolm-autoreg-bpe-babylm-seed_1024-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-babylm-seed_1024-1e-3.csv
    mahowald-aann/smolm-autoreg-bpe-babylm-seed_211-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-babylm-seed_211-1e-3.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-1e-3.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_1024-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_1024-1e-3.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_211-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_211-1e-3.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-1e-3.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_1024-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_1024-1e-3.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_211-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_211-1e-3.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv
    mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv:
      path: results/mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv
    mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv:
      path: results/mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv
    mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv:
      path: results/mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv
    mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv:
      path: results/mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv
    mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv:
      path: results/mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv
    mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv:
      path: results/mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv
    unigrams/babylm.csv:
      path: results/unigrams/babylm.csv
    unigrams/counterfactual-babylm-new_regex_aanns_removal.csv:
      path: results/unigrams/counterfactual-babylm-new_regex_aanns_removal.csv
    unigrams/counterfactual_babylm_anans_new.csv:
      path: results/unigrams/counterfactual_babylm_anans_new.csv
    unigrams/counterfactual_babylm_measure_nps_as_singular_new.csv:
      path: results/unigrams/counterfactual_babylm_measure_nps_as_singular_new.csv
    unigrams/counterfactual_babylm_naans_new.csv:
      path: results/unigrams/counterfactual_babylm_naans_new.csv

blimp:
  about: six of BLiMP's paradigms, with 1,000 minimal pairs each
  terms: CC BY 4.0; Warstadt et al. 2020
  address: https://raw.githubusercontent.com/alexwarstadt/blimp/3e56b06fcabca9b30822fc66435fca6b1aa40bb1/data/
  # The checksums are of copies of this commit's files.
  files:
    anaphor_number_agreement.jsonl:
      sha256: 05c16b8bfe4feb5b3552dc2c53d1742ce0c91d9a1c896684335bdddd4373cc9b
    determiner_noun_agreement_1.jsonl:
      sha256: f48065fd760d0fd1a895012860d38bdf3c2ac115cd221e521684cc430c0f1855
    distractor_agreement_relational_noun.jsonl:
      sha256: 37c1553f4c6594b162256edce0f6b40bad1898b311c8aaa69605b526b6494a34
    npi_present_1.jsonl:
      sha256: 9aa85dc5c2b0d85ea51f21db50d6d327ab5b45d1669e386d54b1360d3ac954af
    passive_1.jsonl:
      sha256: e9374307bca5c24e9df18597a0859f7fb5ca4cfe5f136ec894d1ba69f4c90116
    passive_2.jsonl:
      sha256: 4d49e438185bed4122a252dd9ee69bc8eccb2fe6c1b09ccc78198fd925fed8c5
