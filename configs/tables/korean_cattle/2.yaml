title: Segmentation of side scans by PointNet
study: side_parts
data: sides
published_on: the Korean paper's labelled scans
source: Table 2 as its text gives it, from 100 labelled scans and a network for each part.
note: Each part is scored against all other points. The baseline gives each position its commonest part in training.
columns:
  - {key: train_accuracy, heading: Training accuracy %, digits: 1}
  - {key: accuracy, heading: Test accuracy %, digits: 1}
  - {key: iou, heading: IoU, digits: 1}
  - {key: baseline_accuracy, heading: Baseline accuracy %, digits: 1}
  - {key: baseline_iou, heading: Baseline IoU, digits: 1}
rows:
  - labels: {Cross-sampling: "yes"}
    train: model=pointnet
    options: {part: torso}
    paper: {train_accuracy: 99, accuracy: 97}
  - labels: {Cross-sampling: "yes"}
    train: model=pointnet
    options: {part: centre}
    paper: {train_accuracy: 99, accuracy: 97}
  - labels: {Cross-sampling: "no"}
    train: model=pointnet task.cross_sampling=false
figures:
  - {name: figure-12-13, kind: history, title: Accuracy during training}
  - {name: figure-14-15, kind: errors, title: "Test scans: red is rightly in the part, green rightly outside, yellow wrong"}
