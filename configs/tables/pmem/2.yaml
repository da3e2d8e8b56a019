title: PMEM's outlines by backbone
source: Table 2 of PMEM, on 9,800 images of its aisle and an A30 GPU, from COCO weights. Its size counts a classifier of 1,000 classes, as ours does.
note: Ours start from ImageNet weights, and their boxes are those round the outlines.
data: aisle
published_on: the paper's aisle
columns:
  - {key: train.box_ap, heading: Train box AP}
  - {key: train.mask_ap, heading: Train mask AP}
  - {key: val.box_ap, heading: Val box AP}
  - {key: val.mask_ap, heading: Val mask AP}
  - box_ap
  - {key: mask_ap, heading: Mask AP}
  - seconds
  - backbone_parameters
  - steps
rows:
  - labels: {Backbone: ResNet}
    train: model=pmem_mask model.backbone=resnet50.tv_in1k
    paper: {train.box_ap: 97.22, train.mask_ap: 90.59, val.box_ap: 93.93, val.mask_ap: 88.39, box_ap: 92.84, mask_ap: 87.85, seconds: 0.079, backbone_parameters: 25.56}
  - labels: {Backbone: ConvNeXt}
    train: model=pmem_mask model.backbone=convnext_tiny.fb_in1k
    paper: {train.box_ap: 98.85, train.mask_ap: 91.60, val.box_ap: 94.10, val.mask_ap: 89.88, box_ap: 93.03, mask_ap: 88.98, seconds: 0.085, backbone_parameters: 28.59}
  - labels: {Backbone: Improved ResNet}
    train: model=pmem_mask
    paper: {train.box_ap: 99.81, train.mask_ap: 92.30, val.box_ap: 96.63, val.mask_ap: 91.65, box_ap: 93.65, mask_ap: 91.04, seconds: 0.15, backbone_parameters: 28.72}
figures:
  - {name: figure-13, kind: curves, title: Training of Mask R-CNN}
