gpus: [h100-sxm]
budgets:
  "*": {shared-bytes: 4096}
  allowed_more: {shared-bytes: 8192}
  "lean*": {registers: 4}
  roomy: {registers: 128, spill-bytes: 0, min-occupancy-pct: 100}
  tiny_blocks: {min-occupancy-pct: 75}
