# The runs behind Tables 3 to 9 of Kang and Shin (2024). Each is paper.yaml with these changes, and
# benchmarks/tpg_paper.py writes it out as a whole recipe. `tpg` and `lrft` hold the flags of `keyphrasekit dataset`.
ExHiRD-h (20k):
  lrft: {sizes: 20000}
  recipe: {paradigm: exhird-h, lora: null}
  lrft_stage: {learning_rate: 1.0e-3, batch_size: 10, clipping: 1, weight_decay: 0}
One2Set (20k):
  lrft: {sizes: 20000}
  recipe: {paradigm: one2set, pretrained: false, lora: null, search: {max_new_tokens: 16}}
  lrft_stage: {learning_rate: 1.0e-4}
Transformer (20k): {lrft: {sizes: 20000}, recipe: {pretrained: false, lora: null}, lrft_stage: {learning_rate: 1.0e-4}}
BART (5k): {lrft: {sizes: 5000}}
BART (20k): {lrft: {sizes: 20000}}
BART+TG (5k): {tpg: {objective: title}, lrft: {sizes: 5000}}
BART+SSP-M (20k): {tpg: {objective: ssp-m, min-absent: 0}, lrft: {sizes: 20000}}
BART+SSP-D (20k): {tpg: {objective: ssp-d, min-absent: 0}, lrft: {sizes: 20000}}
BART+SSR-M (20k): {tpg: {objective: ssr-m, min-absent: 0}, lrft: {sizes: 20000}, recipe: {max_target_tokens: 512}}
BART+SSR-D (20k): {tpg: {objective: ssr-d, min-absent: 0}, lrft: {sizes: 20000}, recipe: {max_target_tokens: 512}}
BART+TPG (5k): {tpg: {objective: tpg}, lrft: {sizes: 5000}}
BART+TPG (20k): {tpg: {objective: tpg}, lrft: {sizes: 20000}}
BART+TPG (Abs-Pres): {tpg: {objective: tpg}, lrft: {sizes: 5000, order: abs-pres}}
BART+TPG (Random): {tpg: {objective: tpg}, lrft: {sizes: 5000, order: random}}
AutoKeyGen: {tpg: {objective: bank, min-absent: 0}}
TPG (Abs ≥ 1): {tpg: {min-absent: 1, no-subphrases: true}}
TPG (Abs ≥ 2): {tpg: {min-absent: 2, no-subphrases: true}}
TPG (Abs ≥ 3): {tpg: {min-absent: 3, no-subphrases: true}}
