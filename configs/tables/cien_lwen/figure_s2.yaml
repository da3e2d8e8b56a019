title: Trained in one pen and tested in two others
source: Figure S2 of CIEN-LWEN, whose text gives only that LWEN's R2 is over 0.98 in both other pens.
note: Scored on CIEN's outlines. Simulated other pens have new pigs, and cameras up to 2 cm higher and tilted by 5 degrees.
columns: [mae, mape, r2, missed]
blocks:
  own: {labels: {Pen: the training pen}, split: paper, contour: model=cien}
  first:
    labels: {Pen: other pen 1}
    split: paper
    contour: model=cien
    other_pen: 1
    simulated_pen: {seed: 101, groups: 3, pigs_per_group: 4, camera_height_m: 2.739, camera_tilt_deg: 5}
  second:
    labels: {Pen: other pen 2}
    split: paper
    contour: model=cien
    other_pen: 2
    simulated_pen: {seed: 102, groups: 3, pigs_per_group: 4, camera_height_m: 2.719, camera_tilt_deg: -5}
rows:
  - labels: {Method: ResNet}
    train: model=resnet task.input=segmented
  - labels: {Method: MobileNet}
    train: model=mobilenet task.input=mask
  - labels: {Method: LWEN}
    train: model=lwen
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
figures:
  - {name: figure-s2, kind: pens, title: Weights and predictions in each pen}
