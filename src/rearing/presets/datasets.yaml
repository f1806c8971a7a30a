# What `rearing data get` fetches. A file's address is its data set's, followed by `path` or else by its name.
# Each address names a commit, and each checksum is that of the file at that commit.

babylm:
  about: BabyLM 2023, with 100M and 10M words for training, and the dev and test sets (a 253 MB archive)
  terms: those of its sources, among them CHILDES, the BNC, OpenSubtitles and Wikipedia
  address: https://github.com/babylm/babylm.github.io/raw/bb498d27e2b5bc8bea7709c879d9a5c22db2d963/
  files:
    babylm_data.zip:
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
  files:
    aann_sentences.txt:
      sha256: 402720fd7f5f80f8a90170678d06d5683778274b81428e86b080fb2209e9ce1c

aann-scores:
  about: Misra and Mahowald's published scores for each stimulus, from their models and baselines
  terms: MIT; Misra and Mahowald 2024
  address: https://raw.githubusercontent.com/kanishkamisra/aannalysis/fbe22f9f139ec09fd79321e105d2e01d7958337d/
  files:
    fourgrams/babylm.csv:
      path: results/fourgrams/babylm.csv
      sha256: 1482545f22e56d8760ec59e7cfda87512b32dea909e17f7c7ed8bb20c3466ea7
    gpt2/gpt2.csv:
      path: data/results/mahowald/gpt2.csv
      sha256: 9ddfa9e55ef8f3cc56342722da70ec13dab319639cd7db284581c90ce20cd769
    mahowald-aann/4gram.csv:
      path: results/mahowald-aann/4gram.csv
      sha256: 0f9bce5e7d3a5adf31f7c735a7755116ee42031695d547c52c688e20682b4e63
    mahowald-aann/gpt2-xl.csv:
      path: results/mahowald-aann/gpt2-xl.csv
      sha256: 7c213d089872802c54036e5a9a0ae21d6a8b78e5d620c7467906847ef140677d
    mahowald-aann/meta-llama_Llama-2-7b-hf.csv:
      path: results/mahowald-aann/meta-llama_Llama-2-7b-hf.csv
      sha256: ba68f92a3f41f81a0be3a83a53c849fbe95738a5bcaf2a59d2d03b61a488d8af
    mahowald-aann/smolm-autoreg-bpe-babylm-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-babylm-1e-3.csv
      sha256: f66293a4a8e352b01ea12252e7a44d341a379e10a720df2f66d85eb17a380273
    mahowald-aann/smolm-autoreg-bpe-babylm-seed_1024-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-babylm-seed_1024-1e-3.csv
      sha256: 01d9e83454164f9783eefe9a8e66381a008482250a15c299fc7bf8ed85265aa2
    mahowald-aann/smolm-autoreg-bpe-babylm-seed_211-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-babylm-seed_211-1e-3.csv
      sha256: 16a29bb95078048194b411549fb6205460fd17afbb067472cecc59717a289d31
    mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-1e-3.csv
      sha256: 1ab9be5ab6dbc4e9bdbc0cb3500d06db4ffaaa79ad5aad0fe4dbe7f845e2532b
    mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_1024-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_1024-1e-3.csv
      sha256: 89f0ecf382f643789db6772f97ef0ffa320d755dda42c8c72f48059c0fb4df06
    mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_211-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_211-1e-3.csv
      sha256: 7488f6b29dcfa28aeea2f0e2cf61ad59d874cde8608e2f763b280e63e7b41c3e
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv
      sha256: fc3d6985b2331a40000174cde0d9761973b4fee14196093035413860d8b17f33
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv
      sha256: c26e97d4cb75d565577e051a22e4a12c7d5e3c26da1ec1c7c756432cd40f5941
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv
      sha256: 08262eb854e182b83cb562d8d7492f8689048c2165810b7482585e8b11a2af42
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-1e-3.csv
      sha256: a2a741351034d89fa0b004f9c9d1a5b18cb2344f2e23e90fd7dc11c155806326
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_1024-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_1024-1e-3.csv
      sha256: 24f55f76746a4a36eb719fc1a9c6f1ba71b59bed71c4e494c9d9021baad958bd
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_211-1e-3.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_211-1e-3.csv
      sha256: 78f53470f568769b57c2ab383348490faeeffe13cd6a4776f2c382f5c48d22b6
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv
      sha256: f9236dc3f828535c6c62ea576340f5355f26adf8eb5b2d8ff3db0da16f4a7720
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv
      sha256: b3a5c2f2331cb75d211b298cc0e66fbaa656105f48dcffec1b3055d208e6ecaa
    mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv:
      path: results/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv
      sha256: 645b41b7462bdfe749aeda1fc48d74fbd9fe76c7787c4c7dec1fd57e580174ec
    mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv:
      path: results/mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv
      sha256: 419d0a39bd8a76217cee220be93964442853d710552ebbbec85b14fe5ad4dbbc
    mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv:
      path: results/mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv
      sha256: 0fa2dbfd12203ed9441ef05024fb82bee66d07304709ace12870f3bcde80aec4
    mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv:
      path: results/mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv
      sha256: 0657419be76f5ec9d4b5460397e7f420f194373b3692d038a3db277b070e0596
    mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv:
      path: results/mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv
      sha256: ebeb46c98242378130034e2f1686fb7e4e5563a5f937b32f0767640b292d0ca9
    mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv:
      path: results/mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv
      sha256: 59fcca3a33b2fcdc8c28e7afd02ea53c8ac4835845418bce0b6d703072530774
    mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv:
      path: results/mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv
      sha256: 09e7b079fd92f196fe955747456abb2552c2c7845fa1524e7e8a999da30574c4
    unigrams/babylm.csv:
      path: results/unigrams/babylm.csv
      sha256: e9dce32545fd9e621a98c1c3cfaf1a9602274605d6480ff0c3c78e56ec51814c
    unigrams/counterfactual-babylm-new_regex_aanns_removal.csv:
      path: results/unigrams/counterfactual-babylm-new_regex_aanns_removal.csv
      sha256: b4fa647d64c40b88573b5b991fb407ed426715945bc68f53b0629a1e296ec2d8
    unigrams/counterfactual_babylm_anans_new.csv:
      path: results/unigrams/counterfactual_babylm_anans_new.csv
      sha256: 924fdf1177e33df7e95015885ab080b54c2bb86c57e792c76e7b523702edff6f
    unigrams/counterfactual_babylm_measure_nps_as_singular_new.csv:
      path: results/unigrams/counterfactual_babylm_measure_nps_as_singular_new.csv
      sha256: 57c844f2e6b177dbc7ab1916b2d170039744652abdca0bde6ff8fca438e70e4c
    unigrams/counterfactual_babylm_naans_new.csv:
      path: results/unigrams/counterfactual_babylm_naans_new.csv
      sha256: 34d728d5a3301b780cf44dd5a7aa6eb8972fe1b2e3865b94da14815d253728ef

blimp:
  about: six of BLiMP's paradigms, with 1,000 minimal pairs each
  terms: CC BY 4.0; Warstadt et al. 2020
  address: https://raw.githubusercontent.com/alexwarstadt/blimp/3e56b06fcabca9b30822fc66435fca6b1aa40bb1/data/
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

pcfg:
  about: White and Cotterell's weighted rules, with six switches of word order
  terms: MIT; White and Cotterell 2021
  address: https://raw.githubusercontent.com/rycolab/artificial-languages/36252a0f6695d01f21649c7dbfd389d676ae5f2e/data_gen/
  files:
    base-grammar.gr:
      sha256: bcc0a1e87ef451a2451e5877e7e4f68f49c3630d1934a227fc8c2e1285ebdec8
