title: Weight by each method
source: Table 3 of CIEN-LWEN and its text, on LISAP and RTX 3090 GPUs. Its FPS is timed without waiting for the GPU.
note: All are trained on labelled outlines. An animal that CIEN misses is given the mean weight.
columns: [mae, mse, mape, r2, frame_mae, parameters, fps]
blocks:
  published: {labels: {Outlines: CIEN}, split: paper, contour: model=cien}
  labelled: {labels: {Outlines: labels}, split: paper}
  unseen: {labels: {Outlines: CIEN}, split: unseen, contour: model=cien}
  unseen_labelled: {labels: {Outlines: labels}, split: unseen}
rows:
  - labels: {Method: ResNet, Input: segmented image}
    train: model=resnet task.input=segmented
    paper: {published: {mae: 1.76, mse: 4.91, mape: 2.49, r2: 0.992, parameters: 11.2, fps: 286.7}}
  - labels: {Method: MobileNet, Input: binary mask}
    train: model=mobilenet task.input=mask
    paper: {published: {mae: 1.75, mse: 5.79, mape: 2.36, r2: 0.991, parameters: 1.9, fps: 186.5}}
  - labels: {Method: ResNet_1D, Input: outline}
    train: model=resnet_1d
    paper: {published: {mae: 10.31, mse: 170.06, mape: 14.25, r2: 0.731, parameters: 3.9, fps: 242.8}}
  - labels: {Method: MobileNet_1D, Input: outline}
    train: model=mobilenet_1d
    paper: {published: {mae: 14.54, mse: 337.42, mape: 18.54, r2: 0.466, parameters: 1.8, fps: 149.0}}
  - labels: {Method: MLP, Input: outline}
    train: model=mlp
    paper:
      published: {mae: 42.14, mse: 2436.75, mape: 53.20, r2: -2.854, parameters: 5.3, fps: 3388.1}
      labelled: {mae: 1.59, mape: 2.14, r2: 0.991}
  - labels: {Method: LWEN, Input: outline}
    train: model=lwen
    paper: {published: {mae: 1.45, mse: 4.45, mape: 1.97, r2: 0.993, parameters: 3.2, fps: 1131.6}}
  - labels: {Method: lwen_plus, Input: outline}
    train: model=lwen_plus
    ours: true
  - labels: {Method: area law, Input: area}
    train: model=lwen_plus
    method: area_law
    ours: true
  - labels: {Method: mean, Input: none}
    train: model=lwen_plus
    method: mean
    ours: true
figures:
  - name: figure-9
    kind: daily_errors
    title: LWEN's errors through the trial
    where: {Method: LWEN}
    paper: {tests: "every day normal, variances equal, and 29 May different from all days but 15 April."}
  - name: figure-9-unseen
    kind: daily_errors
    title: LWEN's errors through the trial, on unseen animals
    where: {Method: LWEN, block: unseen}
  - {name: figure-10, kind: attention, title: LWEN's attention heads, where: {Method: LWEN}}
