figures:
  - name: s1
    kind: weights_by_date
    title: Weights by pig and date
    paper: # all that the paper's text gives of its Table S1
      Mean: {2022-03-08: 33.1, 2022-05-29: 112.5}
      SD: {2022-03-08: 1.55, 2022-05-29: 4.94}
  - {name: figure-2, kind: dataset, title: "Where the animals are, what they weigh and how often they are seen"}
