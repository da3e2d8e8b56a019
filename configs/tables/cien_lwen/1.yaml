title: Weight from image networks, with the picture changed at test time
source: Table 1 of CIEN-LWEN, on LISAP and RTX 3090 GPUs.
note: Trained on labelled outlines and scored on CIEN's.
columns: [mae, mse, mape, r2]
blocks:
  published: {split: paper, contour: model=cien}
  unseen: {split: unseen, contour: model=cien}
rows:
  - labels: {Method: ResNet, Input: segmented image, Processing: original}
    train: model=resnet task.input=segmented
    view: original
    paper: {published: {mae: 1.76, mse: 4.91, mape: 2.49, r2: 0.992}}
  - labels: {Method: ResNet, Input: segmented image, Processing: flipping}
    train: model=resnet task.input=segmented
    view: flipping
    paper: {published: {mae: 1.59, mse: 4.28, mape: 2.24, r2: 0.993}}
  - labels: {Method: ResNet, Input: segmented image, Processing: rotation}
    train: model=resnet task.input=segmented
    view: rotation
    paper: {published: {mae: 1.56, mse: 4.11, mape: 2.23, r2: 0.994}}
  - labels: {Method: ResNet, Input: segmented image, Processing: shifting}
    train: model=resnet task.input=segmented
    view: shifting
    paper: {published: {mae: 8.05, mse: 68.32, mape: 12.93, r2: 0.892}}
  - labels: {Method: ResNet, Input: segmented image, Processing: crop}
    train: model=resnet task.input=segmented
    view: crop
    paper: {published: {mae: 365.08, mse: 135000, mape: 593.02, r2: -211.933}}
  - labels: {Method: ResNet, Input: binary mask, Processing: original}
    train: model=resnet task.input=mask
    view: original
    paper: {published: {mae: 1.79, mse: 6.05, mape: 2.45, r2: 0.990}}
  - labels: {Method: ResNet, Input: binary mask, Processing: flipping}
    train: model=resnet task.input=mask
    view: flipping
    paper: {published: {mae: 1.67, mse: 5.43, mape: 2.25, r2: 0.991}}
  - labels: {Method: ResNet, Input: binary mask, Processing: rotation}
    train: model=resnet task.input=mask
    view: rotation
    paper: {published: {mae: 2.14, mse: 7.64, mape: 2.93, r2: 0.988}}
  - labels: {Method: ResNet, Input: binary mask, Processing: shifting}
    train: model=resnet task.input=mask
    view: shifting
    paper: {published: {mae: 10.28, mse: 110.38, mape: 16.90, r2: 0.825}}
  - labels: {Method: ResNet, Input: binary mask, Processing: crop}
    train: model=resnet task.input=mask
    view: crop
    paper: {published: {mae: 362.49, mse: 132000, mape: 601.14, r2: -208.388}}
  - labels: {Method: MobileNet, Input: segmented image, Processing: original}
    train: model=mobilenet task.input=segmented
    view: original
    paper: {published: {mae: 1.84, mse: 5.67, mape: 2.51, r2: 0.991}}
  - labels: {Method: MobileNet, Input: segmented image, Processing: flipping}
    train: model=mobilenet task.input=segmented
    view: flipping
    paper: {published: {mae: 1.52, mse: 4.13, mape: 2.08, r2: 0.993}}
  - labels: {Method: MobileNet, Input: segmented image, Processing: rotation}
    train: model=mobilenet task.input=segmented
    view: rotation
    paper: {published: {mae: 1.71, mse: 4.88, mape: 2.34, r2: 0.992}}
  - labels: {Method: MobileNet, Input: segmented image, Processing: shifting}
    train: model=mobilenet task.input=segmented
    view: shifting
    paper: {published: {mae: 8.68, mse: 79.55, mape: 14.33, r2: 0.874}}
  - labels: {Method: MobileNet, Input: segmented image, Processing: crop}
    train: model=mobilenet task.input=segmented
    view: crop
    paper: {published: {mae: 417.84, mse: 176000, mape: 683.04, r2: -278.101}}
  - labels: {Method: MobileNet, Input: binary mask, Processing: original}
    train: model=mobilenet task.input=mask
    view: original
    paper: {published: {mae: 1.75, mse: 5.79, mape: 2.36, r2: 0.991}}
  - labels: {Method: MobileNet, Input: binary mask, Processing: flipping}
    train: model=mobilenet task.input=mask
    view: flipping
    paper: {published: {mae: 1.61, mse: 5.06, mape: 2.19, r2: 0.992}}
  - labels: {Method: MobileNet, Input: binary mask, Processing: rotation}
    train: model=mobilenet task.input=mask
    view: rotation
    paper: {published: {mae: 1.77, mse: 5.90, mape: 2.43, r2: 0.991}}
  - labels: {Method: MobileNet, Input: binary mask, Processing: shifting}
    train: model=mobilenet task.input=mask
    view: shifting
    paper: {published: {mae: 8.24, mse: 72.75, mape: 13.72, r2: 0.885}}
  - labels: {Method: MobileNet, Input: binary mask, Processing: crop}
    train: model=mobilenet task.input=mask
    view: crop
    paper: {published: {mae: 362.27, mse: 133000, mape: 580.28, r2: -209.425}}
  - labels: {Method: lwen_plus, Input: outline, Processing: original}
    train: model=lwen_plus
    ours: true
  - labels: {Method: area law, Input: area, Processing: original}
    train: model=lwen_plus
    method: area_law
    ours: true
  - labels: {Method: mean, Input: none, Processing: original}
    train: model=lwen_plus
    method: mean
    ours: true
figures:
  - {name: figure-5, kind: grad_cam, title: Grad-CAM under each change of the picture}
