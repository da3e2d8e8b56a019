title: PMEM's keypoints by backbone
source: Table 3 of PMEM, on its aisle and an A30 GPU. It does not give its constants for keypoint similarity.
note: Each starts from the backbone of its Mask R-CNN.
data: aisle
published_on: the paper's aisle
columns:
  - {key: train.box_ap, heading: Train box AP}
  - {key: train.keypoint_ap, heading: Train keypoint AP}
  - {key: val.box_ap, heading: Val box AP}
  - {key: val.keypoint_ap, heading: Val keypoint AP}
  - box_ap
  - keypoint_ap
  - {key: gate_recall, heading: Whole passed %, digits: 1}
  - {key: gate_leak, heading: Others passed %, digits: 1}
  - seconds
  - steps
rows:
  - labels: {Backbone: ResNet}
    after: [model=pmem_mask model.backbone=resnet50.tv_in1k]
    train: model=pmem_keypoints model.backbone=resnet50.tv_in1k
    paper: {train.box_ap: 94.45, train.keypoint_ap: 87.94, val.box_ap: 93.50, val.keypoint_ap: 85.59, box_ap: 89.75, keypoint_ap: 85.51, seconds: 0.065}
  - labels: {Backbone: ConvNeXt}
    after: [model=pmem_mask model.backbone=convnext_tiny.fb_in1k]
    train: model=pmem_keypoints model.backbone=convnext_tiny.fb_in1k
    paper: {train.box_ap: 97.86, train.keypoint_ap: 89.59, val.box_ap: 94.52, val.keypoint_ap: 89.62, box_ap: 92.53, keypoint_ap: 88.54, seconds: 0.087}
  - labels: {Backbone: Improved ResNet}
    after: [model=pmem_mask]
    train: model=pmem_keypoints
    paper: {train.box_ap: 98.81, train.keypoint_ap: 91.89, val.box_ap: 96.03, val.keypoint_ap: 90.89, box_ap: 94.38, keypoint_ap: 89.59, seconds: 0.12}
figures:
  - {name: figure-11, kind: keypoints, title: Keypoints of whole and incomplete pigs, where: {Backbone: Improved ResNet}}
  - {name: figure-14, kind: curves, title: Training of Keypoint R-CNN}
