format_version: 1
output: ranked
generator: generator
spans: spans
embedder: embedder
bank: [bank.jsonl]
ranker: [ranker.jsonl]
validation: [validation.jsonl]
beams: [3, 2]
num_beams: 3
card: {data: Texts written for the tests., terms: None apply.}
