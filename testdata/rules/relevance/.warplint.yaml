gpus: [h100]
select: [uncoalesced-access, bank-conflict]
sizes:
  of_a_size_in_the_config: {n: 4096}
