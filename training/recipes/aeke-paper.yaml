# The 24 learners of Jin et al. (2023), with heads trained on OpenKP. It needs that data and a GPU; see docs/ensembles.md.
# The paper does not say how its heads were trained, so the rates, batch size and epochs are our choice.
format_version: 1
output: runs/aeke-paper

data:
  openkp: {files: [OpenKP/OpenKPTrain.jsonl]}

unsupervised: [firstphrases, yake, textrank, singlerank, topicrank, topicalpagerank, positionrank, multipartiterank, sifrank]

encoders:
  bert:
    base_model: google-bert/bert-base-cased
    heads: [span, tag, chunk, rank, joint]
    width: 512
    batch_size: 32
    epochs: 2
    checkpoint_steps: 1000
  spanbert:
    base_model: SpanBERT/spanbert-base-cased
    heads: [span, tag, chunk, rank, joint]
    width: 512
    batch_size: 32
    epochs: 2
    checkpoint_steps: 1000
  roberta:
    base_model: FacebookAI/roberta-base
    heads: [span, tag, chunk, rank, joint]
    width: 512
    batch_size: 32
    epochs: 2
    checkpoint_steps: 1000

ensemble:
  labelled: [OpenKP/OpenKPDev.jsonl]
  embedder: google-bert/bert-base-uncased
  diagnosers: paper
