title: A wider and a deeper LWEN
source: Table S5 of CIEN-LWEN as its text gives it, on LISAP and RTX 3090 GPUs.
note: Trained on labelled outlines and scored on CIEN's.
columns: [mae, mse, mape, r2, parameters, fps]
blocks:
  published: {split: paper, contour: model=cien}
  unseen: {split: unseen, contour: model=cien}
rows:
  - labels: {Method: LWEN}
    train: model=lwen
    paper: {published: {mae: 1.45, mse: 4.45, mape: 1.97, r2: 0.993, parameters: 3.2, fps: 1131.6}}
  - labels: {Method: LWEN-Wide}
    train: model=lwen_wide
    paper: {published: {mae: 1.39, r2: 0.994, fps: 1088.6}}
  - labels: {Method: LWEN-Deep}
    train: model=lwen_deep
    paper: {published: {mae: 1.36, r2: 0.994, fps: 207.6}}
  - labels: {Method: lwen_plus}
    train: model=lwen_plus
    ours: true
  - labels: {Method: area law}
    train: model=lwen_plus
    method: area_law
    ours: true
  - labels: {Method: mean}
    train: model=lwen_plus
    method: mean
    ours: true
