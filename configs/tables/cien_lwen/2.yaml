title: Outlines by each method
source: Table 2 of CIEN-LWEN, on 1% of LISAP and RTX 3090 GPUs. Its AP leaves out images with no detection, and its FPS is of the network alone.
columns: [mask_ap, mask_ap50, mask_ap75, parameters, fps, start, steps]
rows:
  - labels: {Method: Mask R-CNN, Backbone: ResNet50}
    train: model=mask_rcnn
    paper: {mask_ap: 96.79, mask_ap50: 98.81, mask_ap75: 98.81, parameters: 44.4, fps: 6.9}
  - labels: {Method: Mask R-CNN, Backbone: ResNet101}
    train: model=mask_rcnn_r101
    paper: {mask_ap: 97.15, mask_ap50: 97.85, mask_ap75: 97.85, parameters: 63.3, fps: 4.1}
  - labels: {Method: YOLACT, Backbone: ResNet50}
    train: model=yolact
    paper: {mask_ap: 98.75, mask_ap50: 98.99, mask_ap75: 98.98, parameters: 30.6, fps: 23.8}
  - labels: {Method: YOLACT, Backbone: ResNet101}
    train: model=yolact_r101
    paper: {mask_ap: 98.87, mask_ap50: 99.00, mask_ap75: 98.99, parameters: 49.6, fps: 20.2}
  - labels: {Method: DeepSnake, Backbone: DLA-34}
    train: model=deepsnake
    paper: {mask_ap: 98.75, mask_ap50: 99.01, mask_ap75: 99.00, parameters: 26.9, fps: 14.8}
  - labels: {Method: DANCE, Backbone: MobileNet}
    train: model=dance_mobilenet
    paper: {mask_ap: 98.79, mask_ap50: 98.98, mask_ap75: 98.98, parameters: 22.1, fps: 17.3}
  - labels: {Method: DANCE, Backbone: ResNet50}
    train: model=dance
    paper: {mask_ap: 98.84, mask_ap50: 99.00, mask_ap75: 99.00, parameters: 44.6, fps: 14.5}
  - labels: {Method: E2EC, Backbone: DLA-34}
    train: model=e2ec
    paper: {mask_ap: 98.88, mask_ap50: 99.01, mask_ap75: 99.01, parameters: 29.8, fps: 32.6}
  - labels: {Method: CIEN, Backbone: MobileNet}
    train: model=cien
    paper: {mask_ap: 99.56, mask_ap50: 99.92, mask_ap75: 99.92, parameters: 3.8, fps: 53.7}
  - labels: {Method: cien_fast, Backbone: MobileNetV4}
    train: model=cien_fast
    ours: true
