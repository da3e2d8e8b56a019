title: PMEM's weights by backbone
source: Table 5 of PMEM, on 6,384 images of 117 pigs and an A30 GPU.
note: Each starts from the backbone of its Keypoint R-CNN, and weighs the labelled outlines of whole pigs.
data: aisle
published_on: the paper's aisle
columns:
  - {key: train.per_frame.model.rmse, heading: Train RMSE kg}
  - {key: train.per_frame.model.mape, heading: Train MAPE %}
  - {key: val.per_frame.model.rmse, heading: Val RMSE kg}
  - {key: val.per_frame.model.mape, heading: Val MAPE %}
  - {key: per_frame.model.rmse, heading: RMSE kg}
  - {key: per_frame.model.mape, heading: MAPE %}
  - {key: per_frame.area_law.rmse, heading: Area law's RMSE kg}
  - seconds
  - steps
rows:
  - labels: {Backbone: ResNet}
    after: [model=pmem_mask model.backbone=resnet50.tv_in1k, model=pmem_keypoints model.backbone=resnet50.tv_in1k]
    train: model=pmem_weight model.backbone=resnet50.tv_in1k
    paper: {train.per_frame.model.rmse: 5.94, train.per_frame.model.mape: 3.38, val.per_frame.model.rmse: 9.36, val.per_frame.model.mape: 6.19, per_frame.model.rmse: 10.87, per_frame.model.mape: 6.77, seconds: 0.014}
  - labels: {Backbone: ConvNeXt}
    after: [model=pmem_mask model.backbone=convnext_tiny.fb_in1k, model=pmem_keypoints model.backbone=convnext_tiny.fb_in1k]
    train: model=pmem_weight model.backbone=convnext_tiny.fb_in1k
    paper: {train.per_frame.model.rmse: 3.65, train.per_frame.model.mape: 3.15, val.per_frame.model.rmse: 4.94, val.per_frame.model.mape: 3.93, per_frame.model.rmse: 5.15, per_frame.model.mape: 4.12, seconds: 0.052}
  - labels: {Backbone: Improved ResNet}
    after: [model=pmem_mask, model=pmem_keypoints]
    train: model=pmem_weight
    paper: {train.per_frame.model.rmse: 2.81, train.per_frame.model.mape: 2.25, val.per_frame.model.rmse: 3.01, val.per_frame.model.mape: 2.41, per_frame.model.rmse: 3.52, per_frame.model.mape: 2.82, seconds: 0.069}
  - labels: {Backbone: lwen_plus}
    train: model=lwen_plus
    ours: true
figures:
  - {name: figure-15, kind: curves, title: Training of the weight networks}
  - {name: figure-16, kind: frame_errors, title: Estimated and true weights, where: {Backbone: Improved ResNet}}
  - {name: figure-18, kind: worst, title: The largest errors, where: {Backbone: Improved ResNet}}
