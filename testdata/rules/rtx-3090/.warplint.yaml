gpus: [sm_80, rtx-3090]
