title: CNN-ViT beside ResNet50 and ViT
source: Table 7 of the CNN-ViT paper, on 106 sows. Its ± is the standard error over seven splits.
note: Errors are of each sow's median. The mean is that of the training sows, with no camera.
data: sows
published_on: the paper's own sows
repeats: 7
columns:
  - {key: &mae per_animal_day.model.mae, heading: MAE mm}
  - {key: &rmse per_animal_day.model.rmse, heading: RMSE mm}
  - {key: &mape per_animal_day.model.mape, heading: MAPE %}
  - {key: &r2 per_animal_day.model.r2, heading: R2}
  - {key: per_animal_day.mean.mae, heading: MAE of the mean}
  - {key: parameters, heading: Params M}
  - {key: gflops, heading: GFLOPs, digits: 3}
  - steps
  - start
rows:
  - labels: {Model: ResNet50}
    train: model=backfat_resnet50 data.target=backfat
    paper:
      {*mae : [0.90, 0.08], *rmse : [1.22, 0.11], *mape : [5.28, 0.44], *r2 : [0.64, 0.05], parameters: 23.5, gflops: 4.05}
  - labels: {Model: ViT}
    train: model=backfat_vit data.target=backfat
    paper:
      {*mae : [1.60, 0.09], *rmse : [2.06, 0.13], *mape : [9.69, 0.65], *r2 : [0.01, 0.00], parameters: 51.49, gflops: 2.57}
  - labels: {Model: CNN-ViT}
    train: model=cnn_vit data.target=backfat
    paper:
      {*mae : [0.83, 0.06], *rmse : [1.05, 0.10], *mape : [4.87, 0.35], *r2 : [0.74, 0.02], parameters: 0.39, gflops: 3.85}
figures:
  - {name: figure-9, kind: backfat_errors, title: Errors of each kind of network}
