gpus: [h100-sxm]
